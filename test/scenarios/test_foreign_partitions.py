"""A table with postgres_fdw partitions on a second server is loaded in one transaction."""

from harness import wait_until
from loads import PARALLEL, OpenLoad, SharedServer, digest, lines

KEYS = range(3000)
WIDE = "id int, note text, " + ", ".join(f"c{i} int" for i in range(98))


class ForeignPartitions(SharedServer):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.remote = cls.start_shared_cluster()
        cls.remote.sql("CREATE TABLE far (id int PRIMARY KEY, note text)")
        cls.remote.sql("CREATE TABLE farther (note text, id int)")
        cls.sql(f"""
            CREATE EXTENSION postgres_fdw SCHEMA checks;
            CREATE SERVER remote FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{cls.remote.directory}', dbname 'postgres', batch_size '100');
            CREATE USER MAPPING FOR postgres SERVER remote""")

    def load(self, options, script, content=lines(KEYS)):
        """Runs a script with {copy} in it. Returns its error, the rows on each side, and more to compare."""
        self.remote.sql("TRUNCATE far, farther")
        self.sql("""
            CREATE TABLE t (id int, note text) PARTITION BY LIST ((id % 3));
            CREATE TABLE near PARTITION OF t (UNIQUE (id)) FOR VALUES IN (0);
            CREATE FOREIGN TABLE far PARTITION OF t FOR VALUES IN (1) SERVER remote;
            CREATE FOREIGN TABLE farther (note text, id int) SERVER remote;
            ALTER TABLE t ATTACH PARTITION farther FOR VALUES IN (2)""")
        result = self.start(script.format(copy=self.copy_from_file("t", options, content))).wait(check=False)
        counts = (self.sql("SELECT count(*) FROM near"),
                  self.remote.sql("SELECT (SELECT count(*) FROM far) + (SELECT count(*) FROM farther)"))
        return result.sqlstate, counts, result.output, result.tags, self.sql(digest("t"))

    def check(self, script, sqlstate, counts, content=lines(KEYS)):
        outcome = self.same_as_stock(lambda options: self.load(options, script, content))
        self.assertEqual(outcome[:2], (sqlstate, counts))

    def test_commit(self):
        self.check("{copy}", None, ("1000", "2000"))

    def test_rollback(self):
        self.check("BEGIN; {copy}; SELECT count(*) FROM t; ROLLBACK", None, ("0", "0"))

    def test_rollback_to_a_savepoint(self):
        self.check("BEGIN; SAVEPOINT s; {copy}; ROLLBACK TO s; {copy}; COMMIT", None, ("1000", "2000"))

    def test_remote_error_undoes_the_local_rows(self):
        self.check("{copy}", "23505", ("0", "0"), lines([*KEYS, 1]))

    def test_local_error_undoes_the_remote_rows(self):
        self.check("{copy}", "23505", ("0", "0"), lines([*KEYS, 0]))
        self.check("{copy}", "22P02", ("0", "0"), lines([*KEYS, "bad"]))

    def test_rows_travel_in_batches(self):
        self.remote.sql("""
            CREATE TABLE statements ();
            CREATE FUNCTION count_statement() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO public.statements DEFAULT VALUES; RETURN NULL; END';
            CREATE TRIGGER count_statement AFTER INSERT ON far EXECUTE FUNCTION count_statement()""")
        self.assertIsNone(self.load(PARALLEL, "{copy}")[0])
        self.assertLess(int(self.remote.sql("SELECT count(*) FROM statements")), 50)


class Shards(SharedServer):
    """Nobody has set batch_size."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.remote = cls.start_shared_cluster()
        cls.remote.sql("""
            CREATE TABLE even (id int PRIMARY KEY, note text); CREATE TABLE odd (LIKE even INCLUDING ALL);
            CREATE TABLE batches (n serial, size int);
            CREATE FUNCTION note_batch() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO public.batches (size) SELECT count(*) FROM batch; RETURN NULL; END'""")
        cls.remote.sql(f"CREATE TABLE wide ({WIDE})")
        for table in ("even", "odd", "wide"):
            cls.remote.sql(f"""CREATE TRIGGER note_batch AFTER INSERT ON {table}
                REFERENCING NEW TABLE AS batch EXECUTE FUNCTION note_batch()""")
        cls.sql(f"""
            CREATE EXTENSION postgres_fdw SCHEMA checks;
            CREATE SERVER remote FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{cls.remote.directory}', dbname 'postgres');
            CREATE USER MAPPING FOR postgres SERVER remote""")

    def setUp(self):
        super().setUp()
        self.remote.sql("TRUNCATE even, odd, wide, batches")
        self.sql("""
            CREATE TABLE t (id int, note text) PARTITION BY LIST ((id % 2));
            CREATE FOREIGN TABLE even PARTITION OF t FOR VALUES IN (0) SERVER remote;
            CREATE FOREIGN TABLE odd PARTITION OF t FOR VALUES IN (1) SERVER remote""")

    def load(self, table, keys, options=PARALLEL):
        return self.start(self.copy_from_file(table, options, lines(keys))).wait(check=False)

    def batches(self):
        sizes = self.remote.sql("SELECT string_agg(size::text, ' ' ORDER BY n) FROM batches")
        self.remote.sql("TRUNCATE even, odd, batches")
        return sizes

    def test_each_shard_gets_full_batches(self):
        self.assertEqual(self.load("t", range(2500)).tags, ["COPY 2500"])
        self.assertEqual(self.sql("SELECT count(DISTINCT id), count(*) FROM t"), "2500|2500")
        self.assertEqual(self.batches(), "1000 1000 250 250")

    def test_rows_are_sent_while_the_input_lasts(self):
        load = OpenLoad(self, "t", PARALLEL, lines(range(20000)))
        wait_until(lambda: self.remote.sql("SELECT pg_relation_size('odd') > 0") == "t")
        load.finish()

    def test_beside_a_local_partition(self):
        self.sql("DROP FOREIGN TABLE even; CREATE TABLE even PARTITION OF t FOR VALUES IN (0)")
        self.load("t", range(2500))
        self.assertEqual(self.batches(), "1000 250")
        result = self.load("t", [*range(2500), 1], "(parallel 2, on_conflict ignore)")
        self.assertEqual(result.tags, ["COPY 2500"])
        self.assertEqual(self.batches(), "1000 250")

    def test_the_limit_of_parameters(self):
        self.sql(f"CREATE FOREIGN TABLE wide ({WIDE}) SERVER remote")
        self.load("wide (id, note)", range(700))
        self.assertEqual(self.batches(), "655 45")

    def test_a_given_size_is_respected(self):
        self.sql("ALTER FOREIGN TABLE odd OPTIONS (batch_size '1')")
        self.load("t", range(6))
        self.assertEqual(self.batches(), "1 1 1 3")
        self.sql("ALTER SERVER remote OPTIONS (batch_size '2')")
        self.addCleanup(self.sql, "ALTER SERVER remote OPTIONS (DROP batch_size)")
        self.load("even", (0, 2, 4))
        self.assertEqual(self.batches(), "2 1")

    def test_triggers_get_single_rows(self):
        self.sql("""CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
            CREATE TRIGGER pass BEFORE INSERT ON even FOR EACH ROW EXECUTE FUNCTION pass();
            CREATE TRIGGER pass AFTER INSERT ON odd FOR EACH ROW EXECUTE FUNCTION pass()""")
        for table, keys in (("even", (0, 2)), ("odd", (1, 3))):
            self.load(table, keys)
            self.assertEqual(self.batches(), "1 1")

    def test_an_unsafe_default_sees_the_earlier_rows(self):
        self.sql("""CREATE FUNCTION seen() RETURNS text STABLE LANGUAGE sql AS 'SELECT count(*) FROM even';
            ALTER TABLE even ALTER note SET DEFAULT seen()""")
        self.session().sql("SET parallel_copy.on_fallback = silent;"
                           + self.copy_from_file("even (id)", "(parallel 2, blank_lines skip)", "0\n2\n4\n"))
        self.assertEqual(self.sql("SELECT string_agg(note, ' ' ORDER BY id) FROM even"), "0 1 2")

    def test_a_remote_error_comes_before_a_later_bad_row(self):
        for later in ("bad", "8\rbad"):
            result = self.load("t", (1, 2, 4, 2, later))
            self.assertEqual(result.sqlstate, "23505")
            self.assertIn("), ...\nbatch of rows from line 2 on", result.reports[-1])
        self.assertEqual(self.load("t", (1, 2, "bad", 2)).sqlstate, "22P02")
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "0")

    def test_a_failed_connection_is_not_used_again(self):
        self.sql("ALTER FOREIGN TABLE odd OPTIONS (batch_size '1')")
        self.assertEqual(self.load("t", (2, 1, 1)).sqlstate, "23505")
