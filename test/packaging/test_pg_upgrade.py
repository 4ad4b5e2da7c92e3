"""pg_upgrade takes a database with the extension from an older server to the one under test."""

import os
from unittest import mock

from installed import DATABASE, WithLoadedTable, files_removed


class PgUpgrade(WithLoadedTable):
    def setUp(self):
        # Both servers need the same choice of checksums, whose default has changed.
        with mock.patch.dict(os.environ, PARALLEL_COPY_BINDIR=os.environ["PARALLEL_COPY_OLD_BINDIR"]):
            self.old = self.start_cluster(initdb_options=["--data-checksums"])
        self.new = self.start_cluster(initdb_options=["--data-checksums"])
        self.assertLess(self.old.version, self.new.version)
        self.fill(self.old)
        self.new.stop()

    def upgrade(self, check=True):
        self.old.stop()
        return self.new.run("pg_upgrade", "--no-sync", "--old-bindir", self.old.bindir, "--old-datadir",
                            self.old.data, "--new-datadir", self.new.data, check=check, timeout=300)

    def test_is_active_again_after_one_call(self):
        self.upgrade()
        self.new.start()
        self.assert_same_rows(self.new)
        self.new.sql("SELECT parallel_copy.activate()", database=DATABASE)
        self.assert_loads_in_workers(self.new)
        self.new.sql("ALTER EXTENSION parallel_copy UPDATE; DROP EXTENSION parallel_copy", database=DATABASE)
        self.assertEqual(self.new.sql("SHOW local_preload_libraries"), "")

    def test_new_server_without_the_library(self):
        with files_removed():
            self.assertIn("references loadable libraries that are missing", self.upgrade(check=False))
            report, = self.new.data.rglob("loadable_libraries.txt")
            self.assertIn("parallel_copy", report.read_text())

            self.old.start()
            self.old.sql("DROP EXTENSION parallel_copy", database=DATABASE)
            self.upgrade()
            self.new.start()
            self.assert_same_rows(self.new)
