"""A load can be ended whatever it is doing. Each load here would otherwise go on for an hour or for ever."""

from faults import WORKERS, FaultScenario, rows

STALL = """
    CREATE FUNCTION stall(n int) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql
    AS 'BEGIN IF n = 500 THEN PERFORM pg_sleep(3600); END IF; RETURN n; END'"""
# Far longer than it takes, and far shorter than the load.
PROMPTLY = 20


class Interruptions(FaultScenario):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.sql(STALL)

    def load_file(self):
        source = self.file(rows(20000))
        self.client.start(f"SET parallel_copy.chunk_size = '4kB'; COPY t FROM {source} (parallel 3)")

    # Each of these starts a load, and returns a condition that holds once it is in its state.

    def stalled_in_constraint(self):
        """One worker sleeps, the others wait for it, and the leader waits for room."""
        self.observer.sql("ALTER TABLE t ADD CHECK (stall(n) > 0)")
        self.load_file()
        return f"SELECT count(*) > 0 FROM {WORKERS} AND wait_event = 'PgSleep'"

    def stalled_in_index(self):
        self.observer.sql("CREATE INDEX ON t (stall(n))")
        self.load_file()
        return "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"

    def waiting_for_key(self):
        self.observer.sql("CREATE UNIQUE INDEX ON t (n)")
        self.connect().sql("BEGIN; INSERT INTO t VALUES (15000)")
        self.load_file()
        return "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'transactionid'"

    def waiting_for_client(self):
        self.client.start_copy("COPY t FROM STDIN (parallel 3)")
        self.client.send_data(rows(100))
        return "SELECT tuples_processed = 100 FROM pg_stat_progress_copy"

    def busy(self):
        self.client.start("COPY t (n) FROM PROGRAM 'yes 1' (parallel 3) WHERE n = 0")
        return "SELECT tuples_excluded > 0 FROM pg_stat_progress_copy"

    def spilling_a_row(self):
        """A row larger than the ring is on its way into a temporary file."""
        self.client.start_copy("COPY t FROM STDIN (parallel 3)")
        self.client.send_data(b"1\t" + b"x" * 10_000_000)
        return (f"SELECT count(*) = 3 FROM {WORKERS} AND state = 'active' "
                "AND (SELECT bytes_processed > 10000000 FROM pg_stat_progress_copy)")

    def interrupt(self, state, statement):
        self.wait_for(state(self))
        self.client.socket.settimeout(PROMPTLY)
        self.assertEqual(self.observer.sql(statement), "t")
        return self.client.reply()

    # Each of these ends a load.

    def cancel(self, state):
        reply = self.interrupt(state, f"SELECT pg_cancel_backend({self.client.pid})")
        self.assert_failed(reply, "57014", "due to user request")

    def timeout(self, state):
        self.client.sql("SET statement_timeout = 500")
        state(self)
        self.client.socket.settimeout(PROMPTLY)
        reply = self.client.reply()
        self.client.execute("RESET statement_timeout")
        self.assert_failed(reply, "57014", "due to statement timeout")

    def terminate_leader(self, state):
        reply = self.interrupt(state, f"SELECT pg_terminate_backend({self.client.pid})")
        self.wait_for(f"SELECT count(*) = 0 FROM pg_stat_activity WHERE pid = {self.client.pid}")
        self.client = self.connect()
        self.assert_failed(reply, "57P01")

    def signal_worker(self, state, function):
        return self.interrupt(state, f"SELECT {function}(pid) FROM {WORKERS} AND state = 'active' "
                                     "ORDER BY wait_event = 'PgSleep' DESC NULLS LAST LIMIT 1")

    def terminate_worker(self, state):
        self.assert_failed(self.signal_worker(state, "pg_terminate_backend"), "57P01")

    def cancel_worker(self, state):
        self.assert_failed(self.signal_worker(state, "pg_cancel_backend"), "57014")


def _add_test(ending, state):
    setattr(Interruptions, f"test_{ending}_while_{state}",
            lambda self: getattr(self, ending)(getattr(Interruptions, state)))


for _state in ("stalled_in_constraint", "stalled_in_index", "waiting_for_key", "waiting_for_client", "busy",
               "spilling_a_row"):
    for _ending in ("cancel", "timeout", "terminate_leader", "terminate_worker", "cancel_worker"):
        # It is the leader that waits for another transaction's key, once the workers have ended.
        if not (_state == "waiting_for_key" and _ending.endswith("worker")):
            _add_test(_ending, _state)
