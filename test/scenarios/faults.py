"""What the scenarios of failing loads share: a server, a table, and a search for leftovers."""

from harness import Scenario, wait_until
from wire import Client

# With these, a load that names workers either uses them or fails.
IN_WORKERS = {"parallel_copy.on_fallback": "error", "parallel_copy.min_input_size": 0}
WORKERS = "pg_stat_activity WHERE backend_type = 'parallel worker'"


def rows(count, first=1, width=20):
    """Input for a table of a number and a text."""
    return b"".join(b"%d\t%s\n" % (n, b"x" * width) for n in range(first, first + count))


class FaultScenario(Scenario):
    """Each test gets an empty table t, and two connections: `client` loads and `observer` watches."""

    settings = {}

    @classmethod
    def setUpClass(cls):
        # With mmap the server's segments are files in its own directory, apart from any other server's.
        cls.cluster = cls.start_shared_cluster({
            "shared_preload_libraries": "parallel_copy", "dynamic_shared_memory_type": "mmap",
            **IN_WORKERS, **cls.settings})

    def setUp(self):
        self.observer = self.connect()
        # The connections of the previous test may still be ending.
        self.observer.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                          "WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()")
        self.wait_for("SELECT count(*) = 1 FROM pg_stat_activity WHERE backend_type = 'client backend'")
        self.client = self.connect()
        self.observer.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (n int, s text)")
        # A connection keeps one segment from its first use of workers on.
        self.assertEqual(self.client.copy("COPY t FROM STDIN (parallel 1)", b"").error, {})
        self.files_before = self.transient_files()

    def connect(self, parameter=""):
        client = Client(self.cluster, parameter)
        self.addCleanup(client.close)
        return client

    def wait_for(self, query):
        wait_until(lambda: self.observer.sql(query) == "t", query)

    def transient_files(self):
        data = self.cluster.data
        # The server's statistics grow by segments of whole megabytes.
        segments = (path for path in data.glob("pg_dynshmem/*") if path.stat().st_size % 2**20 != 0)
        return {*segments, *data.glob("base/pgsql_tmp/*")}

    def file(self, content):
        """The source for a COPY of this content."""
        return f"'{self.cluster.write_file('input', content)}'"

    def assert_nothing_left(self):
        self.assertEqual(self.observer.sql(f"SELECT count(*) FROM {WORKERS}"), "0")
        self.assertEqual(self.observer.sql("SELECT count(*) FROM pg_stat_progress_copy"), "0")
        self.assertEqual(self.transient_files() - self.files_before, set())

    def assert_failed(self, reply, sqlstate, message=""):
        """The load gave this error, stored nothing and left nothing, and its connection still works."""
        self.assertEqual((reply.error.get("sqlstate"), reply.notices), (sqlstate, []), reply)
        self.assertIn(message, reply.error["message"])
        self.assertEqual(self.client.sql("SELECT count(*) FROM t"), "0")
        self.assert_nothing_left()

    def assert_fails_like_stock(self, load, sqlstate):
        """load(options) runs a COPY with these options added, and returns its reply."""
        stock = load("")
        ours = load(", parallel 2")
        # We may add to stock's hint.
        self.assertTrue(ours.error.get("hint", "").startswith(stock.error.get("hint", "")), ours)
        self.assertEqual({**ours.error, "hint": ""}, {**stock.error, "hint": ""})
        self.assert_failed(ours, sqlstate)

    def assert_source_fails_like_stock(self, source, sqlstate, options="format text"):
        self.assert_fails_like_stock(
            lambda more: self.client.execute(f"COPY t FROM {source} ({options}{more})"), sqlstate)
