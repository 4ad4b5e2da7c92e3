"""How much of the server's cache a load takes, and that what it leaves there unwritten survives a crash."""

from faults import rows
from harness import Scenario
from loads import PRELOADED, digest

BUFFERS = 8192
RING = BUFFERS // 8
PAGES = 9000  # A row takes a page.
SLACK = 64


class SharedBuffers(Scenario):
    def prepare(self, **settings):
        self.cluster = self.start_cluster(
            {**PRELOADED, "shared_buffers": BUFFERS, "bgwriter_lru_maxpages": 0, **settings},
            ["--data-checksums"])
        self.input = self.cluster.write_file("input", rows(PAGES, width=500))
        self.cluster.sql("CREATE EXTENSION pg_buffercache; CREATE EXTENSION pg_prewarm;"
                         "CREATE TABLE t (n int, s text) WITH (fillfactor = 10)")

    def load(self, before="", workers=1):
        self.cluster.sql(f"BEGIN; {before} COPY t FROM '{self.input}' (parallel {workers}); COMMIT")
        self.assertEqual(self.cluster.sql("SELECT pg_relation_size('t') / 8192"), str(PAGES))

    def cached(self, table="t"):
        return int(self.cluster.sql(f"""
            SELECT count(*) FROM pg_buffercache
            WHERE relfilenode = pg_relation_filenode('{table}') AND relforknumber = 0"""))

    def test_free_buffers_are_taken_up_to_three_quarters_of_the_cache(self):
        self.prepare()
        self.load()
        self.assertAlmostEqual(self.cached(), RING + BUFFERS * 3 // 4, delta=SLACK)

    def test_index_lowers_that_limit_to_half(self):
        self.prepare()
        self.cluster.sql("CREATE INDEX ON t (n)")
        self.load()
        self.assertAlmostEqual(self.cached(), RING + BUFFERS // 2, delta=SLACK)

    def test_frequent_checkpoints_lower_that_limit(self):
        self.prepare(max_wal_size="96MB", min_wal_size="32MB")
        self.load()
        self.assertAlmostEqual(self.cached(), RING + 96 * 128 // 8, delta=SLACK)

    def test_table_that_the_commit_writes_takes_only_the_ring(self):
        self.prepare(wal_level="minimal", max_wal_senders=0)
        self.load(before="TRUNCATE t;")
        self.assertAlmostEqual(self.cached(), RING, delta=SLACK)

    def test_full_cache_loses_only_the_ring(self):
        self.prepare()
        self.cluster.sql(f"""
            CREATE TABLE other WITH (fillfactor = 10) AS
                SELECT repeat('x', 500) FROM generate_series(1, {BUFFERS});
            SELECT pg_prewarm('other')""")
        before = self.cached("other")
        self.assertGreater(before, BUFFERS - RING)
        self.load()
        self.assertAlmostEqual(self.cached(), RING, delta=SLACK)
        self.assertGreater(self.cached("other"), before - 2 * RING)

    def test_pages_that_the_load_writes_have_the_servers_checksums(self):
        self.prepare()
        self.load()  # A second worker would add a ring, and leave few pages to write.
        self.assertLess(self.cached(), PAGES - RING)
        self.cluster.stop()
        report = self.cluster.run("pg_checksums", "--check", self.cluster.data)
        self.cluster.start()
        self.assertRegex(report, r"Bad checksums: +0\b")

    def test_pages_in_free_buffers_survive_a_crash(self):
        self.prepare()
        expected = self.cluster.sql(f"""
            CREATE TABLE expected (LIKE t); COPY expected FROM '{self.input}'; {digest("expected")}""")
        for ending in ("", "CHECKPOINT"):
            with self.subTest(ending=ending):
                self.cluster.sql("TRUNCATE t")
                self.load(workers=2)
                self.assertGreater(self.cached(), 2 * RING + SLACK)
                self.cluster.sql(ending)
                self.cluster.restart("immediate")
                self.assertEqual(self.cluster.sql(digest("t")), expected)
