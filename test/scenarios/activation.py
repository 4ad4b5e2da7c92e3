"""What the tests of activation share."""

from harness import Scenario

CREATE = "CREATE EXTENSION parallel_copy;"
DROP = "DROP EXTENSION parallel_copy;"
ACTIVATE = "SELECT parallel_copy.activate();"
LOAD_ROW = "CREATE TEMP TABLE probe (n int); COPY probe FROM STDIN WITH (parallel 0);\n1\n\\.\nTABLE probe;"
IS_LOADED = "SELECT count(*) > 0 FROM pg_settings WHERE name = 'parallel_copy.default_workers'"
STORED_SETTINGS = "SELECT unnest(setconfig) FROM pg_db_role_setting"


class OnInactiveServer(Scenario):
    """Each test gets the database "shop" on a server whose configuration and databases are as new."""

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({"max_prepared_transactions": 2})
        cls.cluster.sql("CREATE ROLE plain LOGIN; CREATE ROLE admin LOGIN SUPERUSER")
        cls.auto_conf = cls.cluster.data / "postgresql.auto.conf"

    def setUp(self):
        files = {path: path.read_text() for path in (self.auto_conf, self.cluster.data / "postgresql.conf")}
        self.addCleanup(self.reset, files)
        self.cluster.sql("CREATE DATABASE shop OWNER plain")

    def reset(self, files):
        for path, text in files.items():
            path.chmod(0o600)
            path.write_text(text)
        self.reload()
        self.cluster.sql("ALTER ROLE plain RESET ALL")
        self.cluster.sql(self.cluster.sql(
            "SELECT format('DROP DATABASE %I WITH (FORCE);', datname) FROM pg_database WHERE oid > 16383"))

    def reload(self, **settings):
        self.cluster.configure(settings)
        self.cluster.reload()

    def sql(self, script, user="postgres", database="shop"):
        return self.cluster.sql(script, database=database, user=user)

    def messages(self, script):
        return self.cluster.execute(script, database="shop").messages

    def session(self, user="postgres", database="shop"):
        return self.cluster.session(database=database, user=user)

    def assert_active(self):
        self.assertEqual(self.sql(LOAD_ROW, user="plain", database="postgres"), "1")

    def assert_inactive(self):
        self.assertEqual(self.cluster.sql(IS_LOADED), "f")
        self.assertNotIn("parallel_copy", self.auto_conf.read_text())
