"""Loads in which only the leader writes: of temporary tables, and of those for which workers only parse."""

from harness import Scenario
from loads import PRELOADED, SharedServer, digest

WIDE = "a int, b int, c int, d int, e int, f int, g int, h int"
WIDE_ROWS = "\n".join("\t".join([str(i)] * 8) for i in range(20000))
WORKERS = "pg_stat_activity WHERE backend_type = 'parallel worker'"


class Checksums(Scenario):
    def test_pages_written_past_the_buffers(self):
        cluster = self.start_cluster(PRELOADED, ["--data-checksums"])
        path = cluster.write_file("input", WIDE_ROWS)
        session = cluster.session()
        session.sql(f"""CREATE TEMP TABLE t ({WIDE}); CREATE TEMP TABLE stock ({WIDE});
            COPY t FROM '{path}' (parallel 2); COPY stock FROM '{path}'""")
        self.assertEqual(session.sql(digest("t")), session.sql(digest("stock")))


class Endings(SharedServer):
    def stall(self, table):
        """Returns a session whose leader sleeps in mid-load, while its workers wait for it."""
        self.sql("""
            CREATE FUNCTION stall(n int) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql
            AS 'BEGIN IF n = 5000 THEN PERFORM pg_sleep(current_setting(''test.nap'')::int); END IF;
                RETURN n; END';
            CREATE FUNCTION swallow_errors() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM txid_current(), stall(NEW.a); RETURN NEW;
                EXCEPTION WHEN OTHERS THEN RETURN NULL; END'""")
        session = self.session()
        session.sql(table)
        session.send(self.copy_from_file("t", "(parallel 2)", WIDE_ROWS) + ";")
        self.wait_for(f"SELECT wait_event = 'PgSleep' FROM pg_stat_activity WHERE pid = {session.pid}")
        self.wait_for(f"SELECT count(*) = 2 FROM {WORKERS}")
        return session

    def in_each_load(self, nap, end):
        tables = {
            "temporary": f"CREATE TEMP TABLE t ({WIDE}); CREATE INDEX ON t (stall(a))",
            "triggered": f"""CREATE TABLE t ({WIDE});
                CREATE TRIGGER s BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION swallow_errors()""",
        }
        for name, table in tables.items():
            with self.subTest(name):
                session = self.stall(f"SET test.nap = {nap}; {table}")
                end(session)
                self.wait_for(f"SELECT count(*) = 0 FROM {WORKERS}")
                # Dropping its temporary table at its exit could deadlock with dropping the function.
                self.sql(f"SELECT pg_terminate_backend({session.pid}, 60000)")
            self.reset()

    def assert_fails(self, session, sqlstate):
        self.assertEqual(session.wait(check=False).sqlstate, sqlstate)
        self.assertEqual(session.sql("SELECT count(*) FROM t"), "0")

    def test_cancel(self):
        def cancel(session):
            self.sql(f"SELECT pg_cancel_backend({session.pid})")
            self.assert_fails(session, "57014")
        self.in_each_load(3600, cancel)

    def test_leader_is_terminated(self):
        self.in_each_load(3600, lambda session: self.sql(f"SELECT pg_terminate_backend({session.pid})"))

    def test_worker_is_terminated(self):
        """The trigger must not get to swallow the worker's error."""
        def terminate(session):
            self.sql(f"SELECT pg_terminate_backend(min(pid)) FROM {WORKERS}")
            self.assert_fails(session, "57P01")
        self.in_each_load(3, terminate)
