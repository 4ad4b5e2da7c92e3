"""A failure of storage ends a load that rejects rows, even with an SQLSTATE that a bad value could have.

The library knows the server's errors of this kind by their source files, so each test checks that name too.
"""

import re
import shutil

from faults import IN_WORKERS
from harness import Scenario

MB = 1024 * 1024
LARGEST_FILE = 17 * MB  # A file of WAL must fit.


class StorageErrors(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cluster = cls.start_shared_cluster({
            **IN_WORKERS, "shared_preload_libraries": "parallel_copy", "log_error_verbosity": "verbose",
            "work_mem": "64kB"})
        # Any other error in reading a value makes it a bad one. The domain's check keeps workers out.
        cluster.sql("""
            CREATE TABLE other (n int);
            CREATE FUNCTION is_good(value text) RETURNS bool STABLE PARALLEL SAFE LANGUAGE plpgsql AS $$ BEGIN
                IF value = 'read' THEN RETURN (SELECT count(*) >= 0 FROM other); END IF;
                IF value = 'spill' THEN RETURN (SELECT count(*) > 0 FROM generate_series(1, 3000000)); END IF;
                IF value = 'raise' THEN RAISE SQLSTATE 'XX000'; END IF;
                RETURN true;
            END $$;
            CREATE DOMAIN checked AS text CHECK (is_good(VALUE));
            CREATE TABLE alone (s checked);
            CREATE TYPE label AS ENUM ('fine'); CREATE TABLE t (s label)""")

    def setUp(self):
        self.cluster.sql("TRUNCATE t, alone, other; INSERT INTO other VALUES (1)")

    def file_of(self, table):
        return self.cluster.data / self.cluster.sql(f"SELECT pg_relation_filepath('{table}')")

    def make_unopenable(self, table):
        """A link to itself gives an errno that has no SQLSTATE."""
        path = self.file_of(table)
        self.cluster.restart()
        self.addCleanup(path.rename(self.cluster.directory / "kept").replace, path)
        path.symlink_to(path.name)

    def load(self, table, value):
        path = self.cluster.write_file("input", b"fine\n" + value + b"\n")
        return self.cluster.execute(f"""
            SET parallel_copy.on_fallback = {"silent" if table == "alone" else "error"};
            COPY {table} FROM '{path}' (parallel 2, on_error reject)""", check=False)

    def assert_load_ends(self, table, value, sqlstate, message, location):
        start = len(self.cluster.log())
        result = self.load(table, value)
        self.assertEqual(result.sqlstate, sqlstate, result)
        self.assertIn(message, result.messages)
        self.assertRegex(self.cluster.log()[start:], rf"LOCATION:  .*\b{re.escape(location)}\b")
        self.assertEqual(self.cluster.sql(f"SELECT count(*) FROM {table}"), "0")

    def limit_file_size(self):
        cluster = self.cluster
        cluster.stop()
        self.addCleanup(cluster.restart)
        cluster.run(shutil.which("prlimit"), f"--fsize={LARGEST_FILE}", cluster.bindir / "pg_ctl", "start",
                    "-D", cluster.data, "-l", cluster.directory / "log")

    def test_same_sqlstate_from_elsewhere_rejects_the_row(self):
        self.assertIsNone(self.load("alone", b"raise").sqlstate)
        self.assertEqual(self.cluster.sql("SELECT count(*) FROM alone"), "1")

    def test_worker_cannot_open_a_catalog(self):
        self.make_unopenable("pg_enum")
        self.assert_load_ends("t", b"fine", "XX000", "could not open file", "md.c")

    def test_table_cannot_be_opened(self):
        self.make_unopenable("other")
        self.assert_load_ends("alone", b"read", "XX000", "could not open file", "md.c")

    def test_page_is_invalid(self):
        path = self.file_of("other")
        self.cluster.stop()
        path.write_bytes(b"\xff" * 8192)
        self.cluster.start()
        self.assert_load_ends("alone", b"read", "XX001", "invalid page", "bufmgr.c")

    def test_temporary_file_cannot_be_created(self):
        directory = self.cluster.data / "base/pgsql_tmp"
        shutil.rmtree(directory, ignore_errors=True)
        directory.symlink_to(directory.name)
        self.addCleanup(directory.unlink)
        self.assert_load_ends("alone", b"spill", "XX000", "could not create temporary file", "fd.c")

    def test_temporary_file_cannot_be_written(self):
        self.limit_file_size()
        self.assert_load_ends("alone", b"spill", "XX000", "could not write to file", "buffile.c")

    def test_file_of_the_load_cannot_be_written(self):
        self.limit_file_size()
        huge = b"x" * 20 * MB
        self.assert_load_ends("t", huge, "XX000", "could not write to file", "parallel_copy_storage")
