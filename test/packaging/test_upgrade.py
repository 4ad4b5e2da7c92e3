"""A database that the last release has made and loaded goes on under this one."""

from installed import DATABASE, IN_WORKERS, PRELOAD_SETTINGS, WithLoadedTable, released_files
from versions import default_version, objects_after

UPDATE = "ALTER EXTENSION parallel_copy UPDATE"
LOAD_WITH_REJECT = IN_WORKERS + """
    COPY counts FROM STDIN WITH (parallel 2, on_error reject, reject_table 'rejects');\n1\nmany\n\\.\n"""
PLANT_OPERATOR = """
    CREATE SCHEMA parallel_copy;
    CREATE FUNCTION parallel_copy.planted(bigint, int) RETURNS bigint RETURN 0;
    CREATE OPERATOR parallel_copy.& (leftarg = bigint, rightarg = int, function = parallel_copy.planted)"""


class Upgrade(WithLoadedTable):
    def setUp(self):
        self.cluster = self.start_cluster({"session_preload_libraries": "auto_explain"})
        with released_files():
            self.fill(self.cluster)
            self.sql("CREATE TABLE counts (n int);" + LOAD_WITH_REJECT)
            self.assertEqual(self.version(), "0.2")
            self.assertIn("parallel_copy, auto_explain", self.sql(PRELOAD_SETTINGS))

    def sql(self, script):
        return self.cluster.sql(script, database=DATABASE)

    def version(self):
        return self.sql("SELECT extversion FROM pg_extension WHERE extname = 'parallel_copy'")

    def test_update(self):
        self.assert_loads_in_workers(self.cluster)
        rejects = self.sql("TABLE rejects")
        self.sql(UPDATE)
        self.assertEqual(self.version(), default_version())
        self.assertEqual(self.sql(PRELOAD_SETTINGS), "")
        self.assert_same_rows(self.cluster)
        self.assertEqual(self.sql("TABLE rejects"), rejects)
        self.assertEqual(self.sql(LOAD_WITH_REJECT + "SELECT count(*) FROM rejects"), "2")
        self.cluster.run("pg_amcheck", "--install-missing", "--heapallindexed", "-t", "orders", DATABASE)

    def test_objects_equal_a_fresh_install(self):
        with released_files():
            self.cluster.sql("CREATE DATABASE old")
            self.cluster.sql("CREATE EXTENSION parallel_copy", database="old")
        self.assertEqual(objects_after(self.cluster, UPDATE, template="old"),
                         objects_after(self.cluster, "CREATE EXTENSION parallel_copy"))

    def test_connection_outlives_the_file_that_it_loaded(self):
        self.sql(UPDATE)
        with self.cluster.session(database=DATABASE) as pooled, released_files():
            self.assertEqual(pooled.sql("SELECT count(*) FROM parallel_copy.last_load()"), "0")

    def test_drop_without_update(self):
        self.sql("DROP EXTENSION parallel_copy")
        self.assertEqual(self.sql(PRELOAD_SETTINGS), "")

    def test_old_dump(self):
        dump = self.cluster.run("pg_dump", "--create", DATABASE)
        self.assertIn("session_preload_libraries", dump)
        self.cluster.psql(f"DROP DATABASE {DATABASE} WITH (FORCE);\n{dump}")
        self.assertEqual(self.sql(PRELOAD_SETTINGS), "")
        self.assert_loads_in_workers(self.cluster)

    def test_view_lets_go_of_a_planted_operator(self):
        self.cluster.sql("CREATE ROLE plain LOGIN; CREATE DATABASE owned OWNER plain")
        self.cluster.sql(PLANT_OPERATOR, database="owned", user="plain")
        uses = "SELECT count(*) FROM pg_depend WHERE refclassid = 'pg_operator'::regclass AND deptype = 'n'" \
               " AND classid = 'pg_rewrite'::regclass"
        with released_files():
            self.cluster.sql("CREATE EXTENSION parallel_copy", database="owned")
        self.assertEqual(self.cluster.sql(uses, database="owned"), "1")
        self.assertEqual(self.cluster.sql(f"{UPDATE}; {uses}", database="owned"), "0")
        self.assertEqual(self.cluster.sql("SELECT has_schema_privilege('parallel_copy', 'CREATE')",
                                          database="owned", user="plain"), "f")
