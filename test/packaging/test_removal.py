"""The extension's files are deleted, after DROP EXTENSION or by mistake before it."""

from installed import DATABASE, WithLoadedTable, files_removed


class Removal(WithLoadedTable):
    def setUp(self):
        self.cluster = self.start_cluster()
        self.fill(self.cluster)

    def test_after_drop_extension(self):
        self.cluster.sql(f"""
            CREATE ROLE plain LOGIN;
            ALTER DATABASE {DATABASE} SET parallel_copy.default_workers = 2;
            DROP EXTENSION parallel_copy;
            DROP SCHEMA parallel_copy""", database=DATABASE)
        with files_removed():
            self.assertEqual(self.cluster.sql("SELECT user", database=DATABASE, user="plain"), "plain")
            self.assert_same_rows(self.cluster)

            # Recovery replays the load's WAL, which must not need the library either.
            self.cluster.restart("immediate")
            self.assertIn("redo done", self.cluster.log())
            self.assert_same_rows(self.cluster)
            self.cluster.run("pg_amcheck", "--install-missing", "--heapallindexed", "-t", "orders", DATABASE)

    def test_before_drop_extension(self):
        with files_removed():
            self.assertRegex(self.cluster.execute("SELECT", check=False).messages, "FATAL: .*parallel_copy")
            self.cluster.reload()
            self.cluster.sql("DROP EXTENSION parallel_copy", database=DATABASE)
            self.assert_same_rows(self.cluster)
