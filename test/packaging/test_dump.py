"""A database with the extension goes through pg_dump to another server."""

from installed import DATABASE, PRELOAD_SETTINGS, WithLoadedTable, files_removed


class Dump(WithLoadedTable):
    def setUp(self):
        self.source = self.start_cluster()
        self.fill(self.source)
        self.target = self.start_cluster()
        self.archive = self.target.directory / "dump"
        self.source.run("pg_dump", "--format=custom", "--file", self.archive, DATABASE)

    def test_restore_that_creates_the_database_loads_in_workers(self):
        self.target.sql("""
            ALTER ROLE postgres SET parallel_copy.default_workers = 2;
            ALTER ROLE postgres SET parallel_copy.min_input_size = 0;
            ALTER ROLE postgres SET parallel_copy.on_fallback = error;
            ALTER ROLE postgres SET log_min_messages = debug1""")
        self.target.run("pg_restore", "--create", "--jobs=2", "--dbname=postgres", self.archive)
        self.assertIn("parallel_copy timing:", self.target.log())
        self.assert_same_rows(self.target)
        self.assert_loads_in_workers(self.target)
        self.assertEqual(self.target.sql(PRELOAD_SETTINGS), "")

    def test_restore_over_the_same_database(self):
        self.source.run("pg_restore", "--clean", "--single-transaction", "--dbname", DATABASE, self.archive)
        self.assert_same_rows(self.source)
        self.assert_loads_in_workers(self.source)

    def test_whole_cluster(self):
        self.target.psql(self.source.run("pg_dumpall").replace("CREATE ROLE postgres;", ""))
        self.assert_same_rows(self.target)
        self.assert_loads_in_workers(self.target)

    def test_server_without_the_library(self):
        with files_removed():
            with self.assertRaisesRegex(RuntimeError, 'extension "parallel_copy" is not available'):
                self.target.run("pg_restore", "--create", "--dbname=postgres", self.archive)
            self.assert_same_rows(self.target)

    def test_whole_cluster_on_a_server_without_the_library(self):
        self.source.sql("CREATE DATABASE warehouse")
        self.source.sql("CREATE TABLE later AS SELECT 7", database="warehouse")
        script = self.target.write_file("all.sql", self.source.run("pg_dumpall"))
        with files_removed():
            self.target.run("psql", "-X", "--file", script)
            self.assert_same_rows(self.target)
            self.assertEqual(self.target.sql("TABLE later", database="warehouse"), "7")
