"""Pages that a load writes out itself follow their WAL, and are synced by the next checkpoint."""

import os
import signal
import struct

from faults import FaultScenario, rows
from harness import processes

PAGE_SIZE = 8192
PAGES = 4000  # Twice the cache. A row takes a page.


def page_positions(path):
    """The place in the WAL of the last change to each page in the file."""
    data = path.read_bytes()
    halves = (struct.unpack_from("=II", data, start) for start in range(0, len(data), PAGE_SIZE))
    return [high << 32 | low for high, low in halves]


class WriteBack(FaultScenario):
    # Nothing but the load writes pages or WAL, and only for want of shared buffers.
    settings = {"shared_buffers": "16MB", "bgwriter_lru_maxpages": 0, "wal_buffers": "64MB",
                "wal_writer_delay": "10s", "parallel_copy.chunk_size": "16kB",
                "fsync": "on", "log_checkpoints": "on", "log_min_messages": "debug1"}

    def pause_wal_writer(self):
        """In its sleep, where it holds no lock."""
        writer = "FROM pg_stat_activity WHERE backend_type = 'walwriter'"
        self.wait_for(f"SELECT wait_event = 'WalWriterMain' {writer}")
        pid = int(self.observer.sql(f"SELECT pid {writer}"))
        self.assertTrue(processes.pause(pid))
        self.addCleanup(os.kill, pid, signal.SIGCONT)

    def test_wal_is_flushed_before_its_pages_are_written(self):
        self.observer.sql("ALTER TABLE t SET (fillfactor = 10)")
        path = self.cluster.data / self.observer.sql("SELECT pg_relation_filepath('t')")
        self.pause_wal_writer()
        self.client.sql(f"BEGIN; COPY t FROM {self.file(rows(PAGES, width=500))} (parallel 1)")

        positions = [position for position in page_positions(path) if position != 0]
        flushed = int(self.observer.sql("SELECT pg_current_wal_flush_lsn() - '0/0'"))
        self.assertGreater(len(positions), PAGES // 4)
        self.assertLessEqual(max(positions), flushed)

    def test_checkpoint_syncs_what_the_load_has_written(self):
        """Extending asks for a sync too, so the watched page is added before the first checkpoint."""
        self.observer.sql("""
            DROP TABLE t; CREATE TABLE t (n int, s text) PARTITION BY LIST (n);
            CREATE TABLE watched PARTITION OF t FOR VALUES IN (0);
            CREATE TABLE rest PARTITION OF t DEFAULT WITH (fillfactor = 10)""")
        path = self.observer.sql("SELECT pg_relation_filepath('watched')")
        self.client.start_copy("COPY t FROM STDIN (parallel 1)")
        self.client.send_data(b"0\tbefore\n")
        self.wait_for("SELECT tuples_processed = 1 FROM pg_stat_progress_copy")
        self.observer.sql("CHECKPOINT")
        self.assertIn(b"before", (self.cluster.data / path).read_bytes())

        start = len(self.cluster.log())
        self.client.send_data(b"0\tafter\n" + rows(PAGES, width=500))
        self.assertEqual(self.client.end_copy().tag, f"COPY {PAGES + 2}")
        self.assertIn(b"after", (self.cluster.data / path).read_bytes())
        self.observer.sql("CHECKPOINT")
        self.assertRegex(self.cluster.log()[start:], rf"checkpoint sync: number=\d+ file={path} ")
