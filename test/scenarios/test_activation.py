"""CREATE EXTENSION makes connections load the library, and dropping the extension undoes it."""

from harness import Scenario

CREATE = "CREATE EXTENSION parallel_copy;"
DROP = "DROP EXTENSION parallel_copy;"
LOAD_ROW = "CREATE TEMP TABLE probe (n int); COPY probe FROM STDIN WITH (parallel 0);\n1\n\\.\nTABLE probe;"
IS_LOADED = "SELECT count(*) > 0 FROM pg_settings WHERE name = 'parallel_copy.default_workers'"
DATABASE_LIST = """
    SELECT split_part(item, '=', 2) FROM pg_db_role_setting, unnest(setconfig) item, pg_database d
    WHERE d.oid = setdatabase AND datname = current_database() AND setrole = 0
        AND item LIKE 'session_preload_libraries=%'"""


class InNewDatabase(Scenario):
    settings = {}

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster(cls.settings)
        cls.cluster.sql("CREATE ROLE plain LOGIN; CREATE ROLE admin LOGIN SUPERUSER")

    def setUp(self):
        self.database = self.create_database(self._testMethodName[:50])

    def create_database(self, name, options=""):
        self.cluster.sql(f"CREATE DATABASE {name} {options}")
        return name

    def sql(self, script, user="postgres"):
        return self.cluster.sql(script, database=self.database, user=user)

    def messages(self, script):
        return self.cluster.execute(script, database=self.database).messages

    def assert_active(self):
        self.assertEqual(self.sql(LOAD_ROW, user="plain"), "1")

    def assert_inactive(self):
        self.assertEqual(self.sql(IS_LOADED), "f")
        self.assertEqual(self.sql(DATABASE_LIST), "")


class Activation(InNewDatabase):
    def test_works_at_once_and_in_new_connections(self):
        self.assertEqual(self.sql(CREATE + LOAD_ROW), "1")
        self.assert_active()
        self.assertEqual(self.cluster.sql(IS_LOADED), "f", "other databases are left alone")

    def test_notice_says_what_changed(self):
        self.assertRegex(self.messages(CREATE), "NOTICE: .*\nDETAIL: .*session_preload_libraries is now")

    def test_notice_obeys_client_min_messages(self):
        self.assertEqual(self.messages("SET client_min_messages = warning;" + CREATE + DROP), "")

    def test_drop(self):
        self.sql(CREATE)
        self.sql(DROP)
        self.assert_inactive()

    def test_drop_from_older_connection(self):
        with self.cluster.session(database=self.database) as older:
            self.sql(CREATE)
            older.sql("SET session_replication_role = replica;" + DROP)
        self.assert_inactive()

    def test_drop_by_cascade_as_schema_owner(self):
        with self.cluster.session(database=self.database, user="plain") as owner:
            self.sql("CREATE SCHEMA parallel_copy AUTHORIZATION plain;" + CREATE)
            owner.sql("DROP SCHEMA parallel_copy CASCADE")
        self.assert_inactive()

    def test_drop_owned(self):
        with self.cluster.session(database=self.database) as older:
            self.sql(CREATE, user="admin")
            older.sql("DROP OWNED BY admin")
        self.assert_inactive()

    def test_dropping_another_extension_changes_nothing(self):
        self.sql(CREATE + "CREATE EXTENSION citext; DROP EXTENSION citext")
        self.assert_active()

    def test_rollback(self):
        self.sql(f"BEGIN; {CREATE} ROLLBACK")
        self.assert_inactive()
        self.sql(f"BEGIN ISOLATION LEVEL REPEATABLE READ; {CREATE} {DROP} COMMIT")
        self.assert_inactive()
        self.sql(f"{CREATE} BEGIN; {DROP} ROLLBACK")
        self.assert_active()

    def test_logins_do_not_wait_for_the_transaction(self):
        with self.cluster.session(database=self.database) as creator:
            creator.sql("BEGIN;" + CREATE)
            self.assert_inactive()

    def test_keeps_entries_of_the_database(self):
        self.sql(f"ALTER DATABASE {self.database} SET session_preload_libraries = '$libdir/citext', seg")
        before = self.sql(DATABASE_LIST)
        self.sql(CREATE)
        self.assert_active()
        self.assertIn(before, self.sql(DATABASE_LIST))
        self.sql(DROP)
        self.assertEqual(self.sql(DATABASE_LIST), before)

    def test_role_with_its_own_list(self):
        self.sql(f"ALTER ROLE plain IN DATABASE {self.database} SET session_preload_libraries = seg")
        self.assertRegex(self.messages(CREATE), "WARNING: .*\nDETAIL: .*: plain")

    def test_copy_of_a_template(self):
        self.sql(CREATE)
        self.database = self.create_database("from_template", f"TEMPLATE {self.database}")
        self.assert_inactive()
        self.sql("SELECT parallel_copy.activate(), parallel_copy.activate()")
        self.assertEqual(self.sql(DATABASE_LIST), "parallel_copy")
        self.assert_active()
        self.sql(DROP)
        self.assert_inactive()

    def test_dump_restored_into_another_database(self):
        self.sql(CREATE)
        dump = self.cluster.run("pg_dump", self.database)
        self.database = self.create_database("restored")
        self.sql(dump)
        self.assert_active()

    def test_dump_that_creates_the_database(self):
        self.sql(CREATE)
        dump = self.cluster.run("pg_dump", "--create", self.database)
        self.cluster.sql(f"DROP DATABASE {self.database} WITH (FORCE);\n{dump}")
        self.assert_active()
        self.sql(DROP)
        self.assert_inactive()

    def test_load_without_the_extension(self):
        self.assertEqual(self.sql("LOAD 'parallel_copy';" + LOAD_ROW), "1")


class InheritedList(InNewDatabase):
    settings = {"session_preload_libraries": "auto_explain"}
    HAS_AUTO_EXPLAIN = "SELECT count(*) > 0 FROM pg_settings WHERE name LIKE 'auto_explain.%'"

    def test_is_kept_and_inherited_again(self):
        self.sql("SET session_preload_libraries = seg;" + CREATE)
        self.assert_active()
        self.assertEqual(self.sql(self.HAS_AUTO_EXPLAIN), "t")
        self.sql(DROP)
        self.assert_inactive()
        self.assertEqual(self.sql(self.HAS_AUTO_EXPLAIN), "t")


class SharedPreload(InNewDatabase):
    settings = {"shared_preload_libraries": "parallel_copy"}

    def test_needs_no_change(self):
        self.assert_active()
        self.assertIn("Nothing was changed", self.messages(CREATE))
        self.assertEqual(self.sql(DATABASE_LIST), "")


class Recovery(Scenario):
    def test_logins_follow_the_primary(self):
        primary = self.start_cluster()
        standby = self.start_standby(primary)
        for statement, loaded in ((CREATE, "t"), (DROP, "f")):
            primary.sql(statement)
            standby.wait_for_replay(primary)
            self.assertEqual(standby.sql(IS_LOADED), loaded)

    def test_logins_survive_serializable_default(self):
        primary = self.start_cluster({"default_transaction_isolation": "serializable"})
        primary.sql(CREATE)
        standby = self.start_standby(primary)
        self.assertEqual(standby.sql(f"BEGIN ISOLATION LEVEL REPEATABLE READ; {IS_LOADED}"), "t")

    def test_activation_survives_a_crash(self):
        cluster = self.start_cluster()
        cluster.sql(CREATE)
        cluster.kill()
        cluster.start()
        self.assertEqual(cluster.sql(LOAD_ROW), "1")
