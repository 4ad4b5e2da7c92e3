"""Neither WAL nor a base backup makes a server without the library refuse a login."""

from installed import DATABASE, WithLoadedTable, files_removed


class WithoutLibrary(WithLoadedTable):
    def setUp(self):
        self.primary = self.start_cluster()

    def assert_usable_without_library(self, standby):
        standby.wait_for_replay(self.primary)
        with files_removed():
            standby.restart()
            self.assert_same_rows(standby)
            standby.promote()
            self.assert_same_rows(standby)

    def test_standby_from_before_the_extension(self):
        standby = self.start_standby(self.primary)
        self.fill(self.primary)
        standby.wait_for_replay(self.primary)
        with files_removed():
            self.assert_same_rows(standby)
        self.assert_usable_without_library(standby)

    def test_base_backup(self):
        self.fill(self.primary)
        self.assert_usable_without_library(self.start_standby(self.primary))

    def test_base_backup_after_alter_system(self):
        self.fill(self.primary)
        self.primary.sql("ALTER SYSTEM SET work_mem = '5MB'", database=DATABASE)
        self.assert_usable_without_library(self.start_standby(self.primary))
