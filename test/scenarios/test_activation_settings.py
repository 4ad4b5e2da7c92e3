"""Activation leaves the administrator's configuration in force."""

import re

from activation import ACTIVATE, CREATE, DROP, IS_LOADED, LOAD_ROW, STORED_SETTINGS, OnInactiveServer
from harness import Scenario

HAS_AUTO_EXPLAIN = "SELECT count(*) > 0 FROM pg_settings WHERE name LIKE 'auto_explain.%'"
ALTER_SYSTEM = "ALTER SYSTEM SET work_mem = '5MB';"


class Lists(OnInactiveServer):
    def test_server_gains_and_retires_a_library(self):
        self.sql(CREATE)
        for libraries, loaded in (("auto_explain", "t"), ("", "f")):
            self.reload(session_preload_libraries=libraries)
            self.assertEqual(self.sql(HAS_AUTO_EXPLAIN), loaded)
            self.assert_active()

    def test_role_with_its_own_session_list(self):
        self.sql("ALTER ROLE plain SET session_preload_libraries = seg;" + CREATE)
        self.assert_active()

    def test_role_with_its_own_local_list(self):
        self.assertRegex(self.messages("ALTER ROLE plain SET local_preload_libraries = '';" + CREATE),
                         "WARNING: .*\nDETAIL: .*: role plain")

    def test_dynamic_library_path_without_libdir(self):
        self.sql(CREATE)
        self.reload(dynamic_library_path="/nowhere")
        load = """SET parallel_copy.on_fallback = error; SET parallel_copy.min_input_size = 0;
            CREATE TABLE t (n int); COPY t FROM STDIN WITH (parallel 2);\n1\n\\.\nTABLE t"""
        self.assertEqual(self.sql(load, user="plain"), "1")

    def test_list_that_already_names_the_library(self):
        for name in ("session_preload_libraries", "local_preload_libraries"):
            self.reload(**{name: "parallel_copy"})
            self.assertIn(f"{name} already names it", self.messages(CREATE))
            self.assertNotIn("parallel_copy", self.auto_conf.read_text())
            self.sql(DROP)
            self.assert_active()
            self.reload(**{name: ""})

    def test_local_list_is_not_hidden(self):
        self.cluster.configure({"local_preload_libraries": "theirs"})
        self.assertIn("local_preload_libraries = 'theirs, parallel_copy'", self.messages(CREATE))
        self.assert_inactive()

    def test_empty_local_list(self):
        self.sql("ALTER SYSTEM SET local_preload_libraries = '';" + CREATE)
        self.assert_active()

    def test_entry_of_the_database(self):
        self.reload(session_preload_libraries="auto_explain, citext")
        for others, left in (("", ""), (", auto_explain", ""), (", seg", "session_preload_libraries=seg")):
            self.sql(f"ALTER DATABASE shop SET session_preload_libraries = parallel_copy{others};" + CREATE)
            self.assertEqual(self.sql(STORED_SETTINGS), left)
            self.assertEqual(self.sql(LOAD_ROW + DROP), "1")

    def test_load_without_the_extension(self):
        self.assertEqual(self.sql("LOAD 'parallel_copy';" + LOAD_ROW), "1")


class AutoConf(OnInactiveServer):
    def assert_includes(self):
        self.assertRegex(self.auto_conf.read_text(), "include_if_exists = .*parallel_copy.conf")
        self.assertNotIn("local_preload_libraries", self.auto_conf.read_text())

    def test_other_lines_are_kept(self):
        before = self.auto_conf.read_text() + "work_mem = 5MB # A tool's line, without its end"
        self.auto_conf.write_text(before)
        self.sql(CREATE + ACTIVATE + DROP)
        self.assertEqual(self.auto_conf.read_text(), before + "\n")

    def test_alter_system(self):
        self.sql(CREATE + ALTER_SYSTEM)
        self.assert_includes()
        self.assertIn("work_mem", self.auto_conf.read_text())

    def test_alter_system_in_an_older_connection(self):
        with self.session() as older:
            self.sql(CREATE)
            older.sql(ALTER_SYSTEM + "SELECT pg_reload_conf()")
            self.assert_active()
            self.assert_includes()
            older.sql(ALTER_SYSTEM + DROP)
        self.assert_inactive()

    def test_read_only_file(self):
        self.auto_conf.chmod(0o400)
        line = re.search("(?s)not writable.*(include_if_exists = [^\n]*)", self.messages(CREATE))[1]
        self.assert_inactive()
        with open(self.cluster.data / "postgresql.conf", "a") as file:
            file.write(line + "\n")
        self.reload()
        self.assert_active()

    def test_alter_system_is_not_allowed(self):
        if self.cluster.version < 17:
            self.skipTest("allow_alter_system came with 17")
        self.reload(allow_alter_system="off")
        self.assertRegex(self.messages(CREATE), "allow_alter_system is off.\nHINT: .*include_if_exists")
        self.assert_inactive()

    def test_configuration_with_an_error(self):
        self.cluster.configure({"no_such_setting": 1})
        self.assertIn("configuration files have errors", self.messages(CREATE))


class SharedPreload(Scenario):
    def test_needs_no_change(self):
        cluster = self.start_cluster({"shared_preload_libraries": "parallel_copy"})
        self.assertIn("Nothing was added", cluster.execute(CREATE).messages)
        self.assertEqual(cluster.sql("SHOW local_preload_libraries;" + DROP), "")
        self.assertEqual(cluster.sql(IS_LOADED), "t")
