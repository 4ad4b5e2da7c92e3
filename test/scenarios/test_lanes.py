"""Workers decompress the files of a pattern, and nothing but the accounts shows it."""

import bz2
import gzip
import lzma
import os

from faults import rows
from test_file_sets import FileSet

# With a worker for each core, the leader leaves all files but the first to them.
WORKERS = max(os.cpu_count(), 2)
COUNT = 30000  # Three times what a lane's ring holds.
DECOMPRESSING = "FROM parallel_copy.last_load() WHERE stage = 'decompressing input'"


def part(number):
    return rows(COUNT, first=number * COUNT + 1, width=100)


def fast_gzip(content):
    return gzip.compress(content, 1)


class Lanes(FileSet):
    settings = {"max_worker_processes": WORKERS + 8, "max_parallel_workers": WORKERS + 2}

    def setUp(self):
        super().setUp()
        self.client.sql("CREATE EXTENSION IF NOT EXISTS parallel_copy; ALTER TABLE t ADD place serial")

    def put_parts(self, *packers):
        for number, pack in enumerate(packers):
            self.put(str(number), pack(part(number)))

    def load_parts(self, workers=WORKERS, options=""):
        self.client.sql("TRUNCATE t RESTART IDENTITY")
        return self.client.execute(f"COPY t (n, s) FROM '{self.root}/*' (parallel {workers}{options})")

    def assert_in_order(self, reply, parts):
        self.assertEqual((reply.error, reply.tag), ({}, f"COPY {parts * COUNT}"))
        self.assertEqual(self.client.sql("""
            SELECT count(*) FROM (SELECT *, row_number() OVER (ORDER BY ctid) FROM t) t
            WHERE n <> place OR n <> row_number OR s <> repeat('x', 100)"""), "0")
        self.assert_nothing_left()

    def test_workers_do_the_work(self):
        self.put_parts(bytes, *[lambda content: bz2.compress(content, 1)] * 4)

        def busy_workers():
            self.assert_in_order(self.load_parts(), 5)
            return int(self.client.sql(f"""
                SELECT count(*) {DECOMPRESSING} AND process <> 'leader' AND milliseconds >
                    (SELECT coalesce(sum(milliseconds), 0) {DECOMPRESSING} AND process = 'leader')"""))

        # In any one load, a worker may start too late for a file, or the leader lose its core for long.
        self.assertTrue(any(busy_workers() >= 2 for _ in range(10)))

    def test_any_number_of_workers(self):
        self.put_parts(fast_gzip, bytes, lambda content: lzma.compress(content, preset=0), fast_gzip,
                       lambda content: fast_gzip(content.decode().encode("utf-16")))
        for workers in (0, 1, WORKERS, WORKERS + 2):
            self.assert_in_order(self.load_parts(workers), 5)
        self.client.sql("SET parallel_copy.on_fallback = silent")
        for started in (0, 1):
            self.client.sql(f"SET max_parallel_workers = {started}")
            self.assert_in_order(self.load_parts(), 5)

    def test_idle_workers_run_ahead_within_the_limit(self):
        # The leader reads on past the end marker, and meanwhile has no chunks for the workers.
        delay = bz2.compress(part(0), 1) * 50
        self.put_parts(lambda content: bz2.compress(content + b"\\.\n", 1) + delay, fast_gzip, fast_gzip)
        self.client.sql("SET log_temp_files = 0")
        before = len(self.cluster.log())
        reply = self.load_parts()
        self.assertIn("temporary file", self.cluster.log()[before:])
        self.assert_in_order(reply, 3)
        self.client.sql("SET temp_file_limit = 0")
        before = len(self.cluster.log())
        reply = self.load_parts()
        self.assertNotIn("temporary file", self.cluster.log()[before:])
        self.client.sql("RESET temp_file_limit")
        self.assert_in_order(reply, 3)

    def test_rounds_end_within_files(self):
        self.put_parts(*[fast_gzip] * 4)
        self.client.sql("CREATE INDEX ON t (s, n)")
        self.client.sql("SET maintenance_work_mem = '1MB'; SET temp_file_limit = '1GB'")
        self.assert_in_order(self.load_parts(), 4)

    def test_errors_are_those_without_workers(self):
        good, bad_row = fast_gzip(part(1)), fast_gzip(part(1) + b"x\ta\n")
        bad_checksum = good[:-6] + bytes([good[-6] ^ 1]) + good[-5:]
        for second, last, sqlstate in ((good[:-9], bad_row, "22P04"), (bad_checksum, good, "22P04"),
                                       (bad_row, good[:-9], "22P02"),
                                       (bad_row, good[:2] + b"\x08\xff", "22P02"), (good, bad_row, "22P02")):
            for number, content in enumerate((good, second, good, good, good, last)):
                self.put(str(number), content)
            alone = self.load_parts(0)
            reply = self.load_parts()
            self.assert_failed(reply, sqlstate)
            self.assertEqual(reply.error, alone.error)

    def test_leader_reads_on_where_it_cannot_wait(self):
        self.put("0", fast_gzip(part(0)))
        self.put("1", fast_gzip(part(1) + b"\\.\n" + part(5)))
        self.put("2", fast_gzip(part(2)))
        self.assert_in_order(self.load_parts(), 3)
        self.assertEqual(self.load_parts(options=f", skip_lines {COUNT - 1}").tag, "COPY 3")

    def test_leader_that_writes_the_rows(self):
        self.put_parts(*[fast_gzip] * 3)
        self.client.sql("CREATE TEMPORARY TABLE t (n int, s text, place serial)")
        reply = self.load_parts()
        self.assertEqual(self.client.sql(f"SELECT count(*) > 0 {DECOMPRESSING} AND process <> 'leader'"), "t")
        self.assert_in_order(reply, 3)
