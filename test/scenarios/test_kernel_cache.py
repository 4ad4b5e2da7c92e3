"""What a load beyond parallel_copy.cache_limit leaves in the kernel's cache."""

import ctypes
import mmap
import os

from faults import rows
from harness import Scenario
from loads import PRELOADED

MEGABYTE = 1024 * 1024
ROWS_IN_MEGABYTE = 128  # A row takes a page.
WATCHED = 16 * MEGABYTE


def cached_share(file):
    """Of the file's first bytes. Mapping them does not read them."""
    with mmap.mmap(file.fileno(), WATCHED, access=mmap.ACCESS_COPY) as mapping:
        address = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(mapping)))
        flags = ctypes.create_string_buffer(WATCHED // mmap.PAGESIZE)
        if ctypes.CDLL(None, use_errno=True).mincore(address, ctypes.c_size_t(WATCHED), flags) != 0:
            raise OSError(ctypes.get_errno(), "mincore")
    return sum(flag & 1 for flag in flags.raw) / len(flags)


class KernelCache(Scenario):
    def share_left_by_load(self, cache_limit):
        """A slow disk or a lagging worker keeps pages cached past the load's first requests to drop them.

        Reading them back after those requests has that effect at any speed of the disk.
        """
        cluster = self.start_cluster({**PRELOADED, "shared_buffers": "16MB", "max_wal_size": "32MB",
                                      "min_wal_size": "32MB", "parallel_copy.cache_limit": cache_limit})
        cluster.sql("CREATE TABLE t (n int, s text) WITH (fillfactor = 10)")
        first, rest = 120 * ROWS_IN_MEGABYTE, 200 * ROWS_IN_MEGABYTE
        with cluster.session() as session, \
                open(cluster.data / cluster.sql("SELECT pg_relation_filepath('t')"), "rb", 0) as file:
            session.send(b"COPY t FROM STDIN (parallel 2);\n" + rows(first, width=500).rstrip())
            cluster.wait_until(f"SELECT pg_relation_size('t') > {110 * MEGABYTE}")
            cluster.sql("CHECKPOINT")
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            if cached_share(file) > 0.5:
                self.skipTest("this file system keeps its files in memory")
            # The kernel is first to evict pages that were read only once.
            for _ in range(2):
                os.pread(file.fileno(), WATCHED, 0)
            self.assertGreater(cached_share(file), 0.9)

            session.send(rows(rest, first=first + 1, width=500) + b"\\.")
            session.wait()
            share = cached_share(file)
        self.assertEqual(cluster.sql("SELECT count(DISTINCT n) FROM t"), str(first + rest))
        return share

    def test_pages_that_outlast_the_first_requests_are_dropped_later(self):
        self.assertLess(self.share_left_by_load(cache_limit=0), 0.3)

    def test_no_limit_drops_nothing(self):
        self.assertGreater(self.share_left_by_load(cache_limit=-1), 0.9)
