"""An index that is built after the load, in a table that others can use."""

from loads import PARALLEL, OpenLoad, SharedServer, lines

FILE = "SELECT pg_relation_filenode('other')"


class IndexBuilds(SharedServer):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.sql, "DROP ACCESS METHOD other CASCADE")
        self.sql("""CREATE ACCESS METHOD other TYPE INDEX HANDLER gisthandler;
            CREATE OPERATOR CLASS ops DEFAULT FOR TYPE box USING other AS OPERATOR 3 &&,
                FUNCTION 1 gist_box_consistent, FUNCTION 2 gist_box_union, FUNCTION 5 gist_box_penalty,
                FUNCTION 6 gist_box_picksplit, FUNCTION 7 gist_box_same;
            CREATE TABLE t (id int, note text); CREATE INDEX other ON t USING other (box(point(id, 0)))""")
        self.first_file = self.sql(FILE)

    def count_found(self):
        return self.session().sql("""SET enable_seqscan = off; SET jit = off;
            SELECT sum((SELECT count(*) FROM t WHERE box(point(id, 0)) && box(point(n, 0))))
            FROM generate_series(-1, 2000) n""")

    def test_rows_that_others_commit_meanwhile_are_kept(self):
        load = OpenLoad(self, "t", PARALLEL, lines(range(2000)))
        self.sql("INSERT INTO t VALUES (-1)")
        load.finish()
        self.assertNotEqual(self.sql(FILE), self.first_file)
        self.assertEqual(self.count_found(), "2001")

    def test_nobody_is_waited_for(self):
        for use, count in (
            ("SELECT FROM t WHERE id = 1", "2000"),
            ("INSERT INTO t VALUES (-1)", "2001"),
            ("GRANT SELECT ON t TO PUBLIC", "2000"),
        ):
            self.sql("TRUNCATE t")
            file = self.sql(FILE)
            load, other = OpenLoad(self, "t", PARALLEL, lines(range(2000))), self.session()
            other.sql(f"BEGIN; {use}")
            self.assertIn("Another transaction is using the table", str(load.finish()))
            other.sql("COMMIT")
            self.assertEqual(self.sql(FILE), file)
            self.assertEqual(self.count_found(), count)

    def test_parents_are_waited_for_before_the_table_is_locked(self):
        self.sql("""CREATE TABLE parent (id int PRIMARY KEY);
            INSERT INTO parent SELECT generate_series(0, 2000);
            ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES parent""")
        other = self.session()
        other.sql("BEGIN; SELECT FROM parent WHERE id = 7 FOR UPDATE")
        load = self.start(self.copy_from_file("t", PARALLEL, lines(range(2000))))
        self.wait_for("SELECT count(*) > 0 FROM pg_locks WHERE NOT granted")
        other.sql("INSERT INTO t VALUES (2000); COMMIT")
        load.wait()
        self.assertEqual(self.count_found(), "2001")

    def test_a_serializable_reader_of_any_partition_conflicts(self):
        self.sql("""CREATE TABLE tree (LIKE t) PARTITION BY RANGE (id); CREATE TABLE flags (n int);
            CREATE TABLE low PARTITION OF tree FOR VALUES FROM (0) TO (1000);
            ALTER TABLE tree ATTACH PARTITION t DEFAULT""")
        loader = self.session()
        loader.sql("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT FROM flags")
        self.session().sql("""BEGIN ISOLATION LEVEL SERIALIZABLE; SET enable_seqscan = off; SET jit = off;
            SELECT FROM t WHERE box(point(id, 0)) && box(point(1500, 0));
            INSERT INTO flags VALUES (1); COMMIT""")
        loader.sql("LOCK tree")
        loader.send(f"COPY tree FROM STDIN {PARALLEL};\n{lines(range(2000))}")
        loader.send("\\.")
        self.assertEqual(loader.wait(check=False).sqlstate, "40001")
