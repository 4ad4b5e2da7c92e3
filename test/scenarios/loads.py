"""Loads that a test can hold open, for comparing what other sessions meet with stock COPY and with ours."""

from faults import IN_WORKERS
from harness import Scenario, wait_until

PRELOADED = {**IN_WORKERS, "shared_preload_libraries": "parallel_copy", "parallel_copy.chunk_size": "16kB"}
STOCK = ""
PARALLEL = "WITH (parallel 3)"
# Fails unless every B-tree, on a partition or temporary table too, is sound and has all its rows.
CHECK_INDEXES = """SELECT checks.bt_index_check(oid, true) FROM pg_class
    WHERE relkind = 'i' AND relnamespace IN ('public'::regnamespace, pg_my_temp_schema())"""


def digest(rows):
    """A query whose result depends on all the values of a table or subquery, but not on their order."""
    return f"SELECT count(*), sum(hashtextextended(r::text, 0)) FROM {rows} r"


def lines(keys):
    """Input for (id int, note text). A thousand of these overflow every buffer on the way to the server."""
    return "\n".join(f"{key}\t{'x' * 100}" for key in keys)


class OpenLoad:
    """A COPY FROM STDIN that has begun to take rows and waits for more."""

    def __init__(self, test, target, options, first_lines, before=""):
        self.session = test.session()
        self.session.sql(before)
        self.session.send(f"COPY {target} FROM STDIN {options};\n{first_lines}")
        test.wait_for(f"""
            SELECT tuples_processed > 0 OR EXISTS (SELECT FROM pg_stat_activity WHERE leader_pid = load.pid)
            FROM pg_stat_progress_copy load WHERE pid = {self.session.pid}""")

    def end_input(self, last_lines=None):
        if last_lines:
            self.session.send(last_lines)
        self.session.send("\\.")

    def finish(self, last_lines=None, check=True):
        self.end_input(last_lines)
        return self.session.wait(check=check)


class SharedServer(Scenario):
    """Tests that share a server. Each begins with an empty schema and leaves no session behind."""

    settings = {}

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({**PRELOADED, **cls.settings})
        cls.monitor = cls.cluster.session()
        cls.sql("CREATE SCHEMA checks; CREATE EXTENSION amcheck SCHEMA checks;"
                "CREATE EXTENSION pg_visibility SCHEMA checks")

    def setUp(self):
        self.sessions = []
        self.addCleanup(self.reset)

    def reset(self):
        for session in self.sessions:
            self.sql(f"SELECT pg_terminate_backend({session.pid})")
            session.close()
        self.sessions.clear()
        self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    @classmethod
    def sql(cls, statements):
        return cls.monitor.sql(statements)

    def session(self):
        self.sessions.append(self.cluster.session())
        return self.sessions[-1]

    def start(self, statements):
        """Sends statements in a new session, without waiting for them."""
        session = self.session()
        session.send(statements + ";")
        return session

    def wait_for(self, query):
        wait_until(lambda: self.sql(query) == "t", query)

    def wait_until_blocked(self, session, by):
        self.wait_for(f"SELECT {by.pid} = ANY (pg_blocking_pids({session.pid}))")

    def copy_from_file(self, target, options, content):
        """Returns the statement."""
        name = f"input_{len(list(self.cluster.directory.iterdir()))}"
        return f"COPY {target} FROM '{self.cluster.write_file(name, content)}' {options}"

    def same_as_stock(self, scenario):
        """Runs scenario(options) with stock COPY and with ours, and returns the outcome that they share."""
        outcomes = {}
        for options in (STOCK, PARALLEL):
            try:
                outcomes[options] = scenario(options)
            finally:
                self.reset()
        self.assertEqual(outcomes[PARALLEL], outcomes[STOCK])
        return outcomes[STOCK]
