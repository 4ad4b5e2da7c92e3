"""A key that fills a whole input costs no more for each row than any other."""

import itertools

import indexed_table
from loads import CHECK_INDEXES, PARALLEL, SharedServer, digest, lines

COLUMNS = "(id int, note text, n int)"


class OneValue(SharedServer):
    def test_failure_is_stocks_and_leaves_few_entries(self):
        inputs = {
            "one key": [7] * 20000,
            "null": ["\\N"] * 20000,
            "many keys": [i % 50 for i in range(20000)],
            "a key of the table": [-1] * 20000,
            "all keys of the table": range(-1, -20001, -1),
            "before a bad row": [7] * 20000 + ["bad"],
        }
        for name, keys in inputs.items():
            def scenario(options):
                self.sql("CREATE TABLE t (id int UNIQUE NULLS NOT DISTINCT, note text);"
                         "INSERT INTO t SELECT -i FROM generate_series(1, 20000) i")
                size = "SELECT pg_relation_size('t_id_key')"
                before = int(self.sql(size))
                result = self.start(self.copy_from_file("t", options, lines(keys))).wait(check=False)
                self.assertLessEqual(int(self.sql(size)), before + 8192)
                return result.sqlstate, result.messages

            with self.subTest(name):
                self.assertEqual(self.same_as_stock(scenario)[0], "23505")

    def test_first_row_waits(self):
        for ending in ("COMMIT", "ROLLBACK"):
            def scenario(options):
                self.sql("CREATE TABLE t (id int PRIMARY KEY, note text)")
                holder = self.session()
                holder.sql("BEGIN; INSERT INTO t VALUES (7)")
                load = self.start(self.copy_from_file("t", options, lines([7, 8] + [7] * 2000)))
                self.wait_until_blocked(load, by=holder)
                holder.sql(ending)
                return load.wait(check=False).messages

            with self.subTest(ending):
                self.same_as_stock(scenario)

    def test_holder_is_deleted_during_a_wait(self):
        def scenario(options):
            self.sql("CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t VALUES (2)")
            other = self.session()
            other.sql("BEGIN; INSERT INTO t VALUES (1)")
            load = self.start(self.copy_from_file("t", options, lines(range(1, 2000))))
            self.wait_until_blocked(load, by=other)
            other.sql("DELETE FROM t; COMMIT")
            return load.wait(check=False).sqlstate, indexed_table.damage(self.monitor)

        self.assertEqual(self.same_as_stock(scenario), (None, ""))

    def test_holder_is_deleted_after_the_merge_gave_up(self):
        """Rows after the duplicate have no entries by then, so the load must fail all the same."""
        self.sql("""CREATE FUNCTION gated(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(id); RETURN id; END';
            CREATE TABLE t (id int PRIMARY KEY, note text, EXCLUDE USING btree (gated(id) WITH =));
            INSERT INTO t VALUES (2)""")
        gate = self.session()
        gate.sql("SELECT pg_advisory_lock(1)")
        load = self.start(self.copy_from_file("t", PARALLEL, lines(range(1, 2000))))
        self.wait_until_blocked(load, by=gate)
        gate.sql("DELETE FROM t WHERE id = 2; SELECT pg_advisory_unlock(1)")
        self.assertEqual(load.wait(check=False).sqlstate, "23505")

    def test_deferred_duplicates_get_their_entries(self):
        self.sql("CREATE TABLE t (id int UNIQUE DEFERRABLE INITIALLY DEFERRED, note text, n serial)")
        copy = self.copy_from_file("t (id, note)", PARALLEL, lines([7] * 5000))
        self.assertEqual(self.sql(f"""BEGIN; {copy}; SET LOCAL enable_seqscan = off;
            SELECT count(*) FROM t WHERE id = 7; DELETE FROM t WHERE n > 1; COMMIT"""), "5000")
        self.assertEqual(indexed_table.damage(self.monitor), "")
        self.sql("TRUNCATE t")
        self.assertEqual(self.start(copy).wait(check=False).sqlstate, "23505")


class Settled(SharedServer):
    KEYED = f"CREATE TABLE t {COLUMNS}; ALTER TABLE t ADD PRIMARY KEY (id);"
    TABLES = {
        "new keys": KEYED,
        "old keys": KEYED + "INSERT INTO t VALUES (0), (1), (2);",
        "second index and check": KEYED + "CREATE INDEX ON t (n); ALTER TABLE t ADD CHECK (n >= 0);",
        "second key": KEYED + "CREATE INDEX ON t (n); CREATE UNIQUE INDEX ON t (lower(note));",
        "spellings": KEYED.replace("id int", "id numeric") + "CREATE INDEX ON t (n);",
        "by the leader": KEYED + "ALTER TABLE t ADD EXCLUDE USING btree (n WITH =) WHERE (n < 0);",
        "temporary": KEYED.replace("CREATE", "CREATE TEMP") + "CREATE INDEX ON t (n);",
        "serial": f"""{KEYED} CREATE INDEX ON t (n); ALTER TABLE t ADD CHECK (txid_current() > 0);
            SET parallel_copy.on_fallback = silent;""",
        "partitioned": f"""CREATE TABLE t {COLUMNS} PARTITION BY LIST (id);
            ALTER TABLE t ADD PRIMARY KEY (id);
            CREATE TABLE a PARTITION OF t FOR VALUES IN (0); CREATE TABLE b PARTITION OF t DEFAULT;""",
    }

    def load(self, table, options, count):
        """Returns the number of pages that the leader has asked for."""
        self.reset()
        session = self.session()
        session.sql(table)
        fraction = ["", ".0"] if "numeric" in table else [""]
        rows = "\n".join(f"{i % 3}{fraction[i % len(fraction)]}\tkey {i % 3}\t{i}" for i in range(count))
        copy = self.copy_from_file("t", f"(parallel 2, {options})", rows)
        fetched = "SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class WHERE oid >= 16384"
        pages = session.sql(f"BEGIN; {fetched}")
        session.sql(copy)
        pages = int(session.sql(fetched)) - int(pages)
        session.sql("COMMIT")
        if "update" in options:
            last = f"(SELECT i FROM generate_series({count - 3}, {count - 1}) i)"
            self.assertEqual(session.sql(digest("(SELECT n FROM t)")), self.sql(digest(last)))
        session.sql(f"{CHECK_INDEXES}; DROP TABLE t")
        return pages

    def test_work_grows_with_the_rows_alone(self):
        modes = ("on_conflict update", "on_conflict update, on_error reject", "on_conflict ignore",
                 "on_error reject")
        for (name, table), options in itertools.product(self.TABLES.items(), modes):
            with self.subTest(name, options=options):
                self.assertLessEqual(self.load(table, options, 6000), 5 * self.load(table, options, 1500))

    def test_two_keys_in_turn(self):
        inputs = {
            "a row changes its second key back and forth": lambda i: f"0\tkey {i % 2}\t{i}",
            "new rows want the second key of an updated one": lambda i: f"{i % 2 * i}\tkey\t{i}",
        }

        def pages_for(line, count):
            self.reset()
            session = self.session()
            session.sql(f"{self.KEYED} CREATE UNIQUE INDEX ON t (note); CREATE INDEX ON t (n)")
            copy = self.copy_from_file("t", "(parallel 2, on_conflict update, on_error reject)",
                                       "\n".join(map(line, range(count))))
            pages = session.sql(f"""BEGIN; {copy};
                SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class WHERE oid >= 16384; COMMIT""")
            session.sql(CHECK_INDEXES)
            self.assertEqual(self.sql("SELECT count(*) FROM t"), "1")
            return int(pages)

        for name, line in inputs.items():
            with self.subTest(name):
                self.assertLessEqual(pages_for(line, 6000), 5 * pages_for(line, 1500))
