"""CREATE EXTENSION makes connections load the library, and the last database to lose it undoes that."""

from activation import ACTIVATE, CREATE, DROP, IS_LOADED, LOAD_ROW, STORED_SETTINGS, OnInactiveServer
from harness import Scenario


class Transactions(OnInactiveServer):
    def test_works_at_once_and_in_new_connections(self):
        self.assertEqual(self.sql(CREATE + LOAD_ROW), "1")
        self.assert_active()
        self.assertEqual(self.sql(STORED_SETTINGS), "")

    def test_the_very_next_connection_sees_the_change(self):
        for _ in range(20):
            self.sql(CREATE)
            self.assertEqual(self.sql(f"{IS_LOADED}; {DROP}"), "t")
            self.assertEqual(self.sql(IS_LOADED), "f")

    def test_notices(self):
        self.assertRegex(self.messages(CREATE + DROP), "(?s)now includes parallel_copy.conf.*no longer load")
        self.assertEqual(self.messages("SET client_min_messages = warning;" + CREATE + DROP), "")

    def test_rollback(self):
        for script in (f"BEGIN; {CREATE} ROLLBACK", f"BEGIN; SAVEPOINT s; {CREATE} ROLLBACK TO s; COMMIT",
                       f"BEGIN ISOLATION LEVEL REPEATABLE READ; {CREATE} {DROP} COMMIT"):
            self.sql(script)
            self.assert_inactive()
        self.sql(f"BEGIN; SAVEPOINT s; {CREATE} RELEASE s; SAVEPOINT t; ROLLBACK TO t; COMMIT")
        for script in (f"BEGIN; {DROP} ROLLBACK", f"BEGIN; SAVEPOINT s; {DROP} ROLLBACK TO s; COMMIT",
                       f"BEGIN; {DROP} {CREATE} COMMIT"):
            self.sql(script)
            self.assert_active()

    def test_commit_that_fails_at_the_last_moment(self):
        self.sql("CREATE TABLE t (n int)")
        skew = "BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO t SELECT count(*) FROM t;"
        with self.session() as creator:
            creator.sql(skew + CREATE)
            self.sql(skew + "COMMIT")
            creator.send("COMMIT;")
            self.assertEqual(creator.wait(check=False).sqlstate, "40001")
        self.assert_inactive()

    def test_nothing_changes_before_the_commit(self):
        with self.session() as creator:
            creator.sql("BEGIN;" + CREATE)
            self.assert_inactive()

    def test_prepared_transaction(self):
        self.sql("CREATE DATABASE other")
        self.sql(f"BEGIN; {CREATE} PREPARE TRANSACTION 'p'")
        self.sql(CREATE + DROP, database="other")
        self.sql("COMMIT PREPARED 'p'")
        self.assert_active()
        self.sql(f"BEGIN; {DROP} PREPARE TRANSACTION 'p'; ROLLBACK PREPARED 'p'")
        self.assert_active()


class Deactivation(OnInactiveServer):
    def test_drop_from_older_connection(self):
        with self.session() as older:
            self.sql(CREATE)
            older.sql("SET session_replication_role = replica;" + DROP)
        self.assert_inactive()

    def test_drop_owned(self):
        with self.session() as older:
            self.sql(CREATE, user="admin")
            older.sql("DROP OWNED BY admin")
        self.assert_inactive()

    def test_drop_schema(self):
        self.sql(CREATE + "DROP SCHEMA parallel_copy CASCADE")
        self.assert_inactive()

    def test_drop_database_as_its_owner(self):
        self.sql(CREATE)
        self.cluster.sql("DROP DATABASE shop", user="plain")
        self.assert_inactive()

    def test_other_drops_change_nothing(self):
        self.sql(CREATE + "CREATE EXTENSION citext; DROP EXTENSION citext")
        self.sql("CREATE DATABASE d; DROP DATABASE d")
        self.assert_active()

    def test_copy_of_a_template_counts(self):
        self.sql(CREATE + "VACUUM FULL pg_extension, pg_class")
        self.cluster.sql("CREATE DATABASE copied TEMPLATE shop ALLOW_CONNECTIONS false")
        self.sql(DROP)
        self.assert_active()
        self.cluster.sql("ALTER DATABASE copied ALLOW_CONNECTIONS true")
        self.sql(DROP, database="copied")
        self.assert_inactive()

    def test_open_transactions_elsewhere(self):
        self.sql(CREATE + "CREATE DATABASE other")
        with self.session(database="other") as other:
            other.sql("BEGIN;" + CREATE)
            self.sql(DROP)
            other.sql("COMMIT")
            self.assert_active()
            other.sql("BEGIN;" + DROP)
            self.sql(CREATE + DROP)
            self.assert_active()
            other.sql("COMMIT")
        self.assert_inactive()

    def test_race_with_another_database(self):
        self.sql(CREATE + "CREATE DATABASE other")
        with self.session() as dropper, self.session(database="other") as creator:
            for _ in range(20):
                dropper.send(DROP)
                creator.sql(CREATE)
                dropper.wait()
                self.assert_active()
                dropper, creator = creator, dropper

    def test_locked_catalog_is_not_waited_for(self):
        self.sql(CREATE)
        with self.session(database="postgres") as locker:
            locker.sql("BEGIN; LOCK pg_extension")
            self.sql(DROP)
        self.assert_active()


class Recovery(Scenario):
    def test_standby_activates_itself(self):
        primary = self.start_cluster()
        standby = self.start_standby(primary)
        primary.sql(CREATE)
        standby.wait_for_replay(primary)
        self.assertEqual(standby.sql(IS_LOADED), "f")
        standby.sql(ACTIVATE)
        self.assertEqual(standby.sql(IS_LOADED), "t")
        standby.sql("ALTER SYSTEM RESET local_preload_libraries; SELECT pg_reload_conf()")
        self.assertEqual(standby.sql(IS_LOADED), "f")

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
