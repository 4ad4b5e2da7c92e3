"""A table with postgres_fdw partitions on a second server is loaded in one transaction."""

from loads import PARALLEL, SharedServer, digest, lines

KEYS = range(3000)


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
