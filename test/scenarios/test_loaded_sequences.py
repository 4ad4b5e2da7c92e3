"""advance_sequences, and the notice about a sequence that a load leaves behind."""

from harness import SqlError
from loads import SharedServer
from test_feeds import UNSAFE_TRIGGER

ADVANCE = "(advance_sequences true, parallel 2)"
NEXT = "SELECT nextval(pg_get_serial_sequence('t', 'id'))"
PARTITIONED = """CREATE TABLE t (note text, id int GENERATED ALWAYS AS IDENTITY) PARTITION BY HASH (id);
    CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE t1 (id int NOT NULL, note text);
    ALTER TABLE t ATTACH PARTITION t1 FOR VALUES WITH (MODULUS 2, REMAINDER 1)"""
TABLES = ("CREATE TABLE t (note text, id serial)",
          "CREATE TABLE t (note text, id bigserial PRIMARY KEY CHECK (id > 0))",
          "CREATE TEMP TABLE t (note text, id smallserial)",
          f"CREATE TABLE t (note text, id serial); {UNSAFE_TRIGGER}",
          PARTITIONED)


class Sequences(SharedServer):
    settings = {"parallel_copy.on_fallback": "silent"}

    def copy(self, options, values, table="t"):
        return self.copy_from_file(table, options, "".join(f"some text\t{value}\n" for value in values))

    def run_sql(self, statements):
        self.monitor.send(f"BEGIN; {statements}; ROLLBACK;")
        return self.monitor.wait()

    def test_every_route(self):
        values = [*range(1, 3000), 7001, *range(3000, 5000)]
        for table in TABLES:
            for options, least_input in (("parallel 2", "0"), ("parallel 0", "0"), ("parallel 2", "1MB")):
                with self.subTest(table, options=options, least_input=least_input):
                    before = f"SET parallel_copy.min_input_size = '{least_input}'; {table}"
                    result = self.run_sql(f"{before}; {self.copy(f'({options})', values)}; {NEXT}")
                    self.assertRegex(result.messages, r'"t_id_seq" is behind .* "id"\s+HINT: .* past 7001 ')
                    self.assertEqual(result.output, "1")
                    result = self.run_sql(
                        f"{before}; {self.copy(f'({options}, advance_sequences true)', values)}; {NEXT}")
                    self.assertNotIn("behind", result.messages)
                    self.assertEqual(result.output, "7002")

    def test_load_into_a_partition(self):
        self.sql(f"{PARTITIONED}; INSERT INTO t OVERRIDING SYSTEM VALUE SELECT '', generate_series(50, 60)")
        for partition in ("t0", "t1"):
            value = int(self.sql(f"SELECT max(id) FROM {partition}"))
            self.sql("ALTER TABLE t ALTER id RESTART")
            self.sql(self.copy(ADVANCE, [value], f"{partition} (note, id)"))
            self.assertEqual(self.sql(NEXT), str(value + 1))

    def test_steps_and_limits(self):
        for parameters, values, following in (("START 100", [5], 100), ("START 100", [100], 101),
                                              ("INCREMENT 10", [35], 41), ("INCREMENT -2", [-8, -3, 4], -9),
                                              ("MAXVALUE 50", [7, 51], 8), ("MAXVALUE 9 CYCLE", [9], 1),
                                              (f"MINVALUE {-2**63}", [2**63 - 2], 2**63 - 1)):
            with self.subTest(parameters):
                self.assertEqual(self.run_sql(f"""
                    CREATE TABLE t (note text, id int8 GENERATED ALWAYS AS IDENTITY ({parameters}));
                    {self.copy(ADVANCE, values)}; {NEXT}""").output, str(following))

    def test_own_cache_is_used_up(self):
        for most in (5, 100):
            result = self.run_sql(f"""
                CREATE TABLE t (note text, id int GENERATED ALWAYS AS IDENTITY (CACHE 20));
                {NEXT}; {self.copy(ADVANCE, [most])}; {NEXT}""")
            self.assertGreater(int(result.rows[-1]), most)

    def test_rows_that_are_left_out_do_not_count(self):
        self.sql("CREATE TABLE t (note text, id serial CHECK (id <> 800)); SELECT setval('t_id_seq', 10)")
        self.assertNotIn("behind", self.run_sql(f"""SET parallel_copy.min_input_size = '1MB';
            {self.copy("(parallel 2) WHERE id < 900", [3, 900])}""").messages)
        self.assertRaises(SqlError, self.sql, self.copy(ADVANCE, [700, 800]))
        self.sql(self.copy("(advance_sequences true, on_error reject) WHERE id < 900", [20, 800, 900]))
        self.assertEqual(self.sql(NEXT), "21")

    def test_silence(self):
        self.sql("CREATE TABLE t (note text, id serial)")
        for statement in (f"SET parallel_copy.default_workers = 2; {self.copy('', [5])}",
                          self.copy("(advance_sequences false)", [5]),
                          self.copy_from_file("t (note)", "(parallel 2)", "a\nb\n"),
                          self.copy("(parallel 2)", [1, 2])):
            self.assertEqual(self.run_sql(statement).messages, "")

    def test_rights(self):
        self.sql("CREATE TABLE t (note text, id serial); CREATE ROLE loader IN ROLE pg_read_server_files;"
                 "GRANT USAGE ON SCHEMA public TO loader; GRANT INSERT ON t TO loader")
        self.addCleanup(self.sql, "DROP OWNED BY loader; DROP ROLE loader")
        plain = f"SET ROLE loader; {self.copy('(parallel 2)', [5])}"
        self.assertEqual(self.run_sql(plain).messages, "")
        self.sql("GRANT USAGE ON t_id_seq TO loader")
        self.assertIn("behind", self.run_sql(plain).messages)
        self.assertRaisesRegex(SqlError, "permission denied for sequence",
                               self.start(f"SET ROLE loader; {self.copy(ADVANCE, ['bad'])}").wait)
        self.sql("GRANT UPDATE ON t_id_seq TO loader")
        self.assertEqual(self.run_sql(f"SET ROLE loader; {self.copy(ADVANCE, [5])}; {NEXT}").output, "6")

    def test_others_never_draw_a_value_twice(self):
        self.sql("CREATE TABLE t (note text, id serial); CREATE UNLOGGED TABLE drawn (id int8)")
        loads = "; ".join(self.copy("(advance_sequences true, parallel 0)", [n * 1000]) for n in range(1, 40))
        drawer = self.start("INSERT INTO drawn SELECT nextval('t_id_seq') FROM generate_series(1, 100000)")
        self.wait_for("SELECT is_called FROM t_id_seq")
        self.sql(loads)
        drawer.wait()
        self.assertEqual(self.sql(f"SELECT count(DISTINCT id), max(id) < ({NEXT}) FROM drawn"), "100000|t")

    def test_the_move_survives_a_crash(self):
        cluster = self.start_cluster({"shared_preload_libraries": "parallel_copy"})
        cluster.sql(f"""CREATE TABLE t (id serial); CHECKPOINT;
            COPY t FROM '{cluster.write_file("input", "500")}' (advance_sequences true)""")
        cluster.restart("immediate")
        self.assertEqual(cluster.sql(NEXT), "501")
