"""Loads that run short of disk, memory or workers, and what failed loads leave in use."""

import os
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

from faults import WORKERS, FaultScenario, rows
from harness import LONG

MB = 1024 * 1024
LARGEST_FILE = 17 * MB  # A file of WAL must fit.
CSV = "format csv, delimiter E'\\t'"


class Limited(FaultScenario):
    def limit(self, kind, value):
        """Restarts the server with a limit of prlimit's on each of its processes, until the test ends."""
        cluster = self.cluster
        cluster.stop()
        self.addCleanup(cluster.restart)
        cluster.start(under=["prlimit", f"--{kind}={value}"])
        self.setUp()

    def load(self, content, options="parallel 2"):
        return self.client.execute(f"COPY t FROM {self.file(content)} ({options})")


class Disk(Limited):
    def use_small_disk(self):
        """Makes 4 MB of memory a tablespace, and returns its name."""
        directory = self.cluster.directory / "small"
        directory.mkdir(exist_ok=True)
        options = f"size=4m,mode=700,uid={self.cluster.data.stat().st_uid}"
        mount = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", directory]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode != 0:
            self.skipTest("this user may not mount a file system")
        self.addCleanup(subprocess.run, ["umount", "--lazy", directory], check=True)
        self.observer.sql(f"CREATE TABLESPACE small LOCATION '{directory}'")
        self.addCleanup(self.observer.sql, "DROP TABLESPACE small")
        self.addCleanup(self.observer.sql, "DROP TABLE t")
        return "small"

    def assert_recovers(self):
        self.observer.sql("CHECKPOINT")
        self.client.sql("DROP TABLE t")
        self.client.sql("CREATE TABLE t (n int, s text)")
        self.assertEqual(self.load(rows(100)).tag, "COPY 100")

    def test_full_disk_under_the_table(self):
        self.observer.sql(f"ALTER TABLE t SET TABLESPACE {self.use_small_disk()}")
        self.assert_failed(self.load(rows(10000, width=1000)), "53100", "could not extend file")
        self.assert_recovers()

    def test_full_disk_under_the_toast_table(self):
        disk = self.use_small_disk()
        self.observer.sql(f"ALTER TABLE t ALTER s SET STORAGE external, SET TABLESPACE {disk}")
        self.assert_failed(self.load(rows(500, width=20000)), "53100", "could not extend file")
        self.assert_recovers()

    def test_full_disk_under_an_index(self):
        self.observer.sql(f"CREATE INDEX ON t (n, s) TABLESPACE {self.use_small_disk()}")
        self.assert_failed(self.load(rows(20000, width=400)), "53100", "could not extend file")
        self.assert_recovers()

    def test_full_disk_under_temporary_files(self):
        self.client.sql(f"SET temp_tablespaces = {self.use_small_disk()}")
        self.assert_failed(self.load(rows(1, width=20 * MB)), "53100")
        self.assertEqual(list(self.cluster.directory.glob("small/*/pgsql_tmp/*")), [])

    def test_table_reaches_the_file_size_limit(self):
        self.limit("fsize", LARGEST_FILE)
        self.assert_failed(self.load(rows(25000, width=1000)), "XX000", "could not extend file")
        self.assert_recovers()

    def test_temp_file_limit(self):
        """Stock COPY needs no temporary file. We do for a row larger than the ring, and for index keys."""
        self.client.sql("SET temp_file_limit = '64kB'; SET maintenance_work_mem = '1MB'")
        self.observer.sql("CREATE UNIQUE INDEX ON t (n)")
        for content in (rows(1, width=20 * MB), rows(200000)):
            with self.subTest(size=len(content)):
                self.assert_failed(self.load(content), "53400")

    def test_no_room_for_the_segment(self):
        self.limit("fsize", LARGEST_FILE)
        self.client.sql("SET parallel_copy.chunk_size = '8MB'; SET parallel_copy.on_fallback = silent")
        reply = self.client.copy("COPY t FROM STDIN (parallel 2)", rows(1000))
        self.assert_failed(reply, "53200", "shared memory segment")


class DecodedDisk(Limited):
    """Under logical decoding a worker stores TOAST chunks through the server, disguised as no worker."""

    settings = {"wal_level": "logical"}

    def test_error_within_the_disguise(self):
        self.limit("fsize", LARGEST_FILE)
        self.observer.sql("ALTER TABLE t ALTER s SET STORAGE external")
        self.client.sql("SET default_transaction_isolation = serializable")
        self.assert_failed(self.load(rows(1200, width=20000)), "XX000", "could not extend file")


class FewWorkers(Limited):
    settings = {"max_worker_processes": 3, "max_logical_replication_workers": 0}

    def hold_workers(self, count):
        """Starts another connection's load, which keeps this many workers for as long as the test runs."""
        self.observer.sql("CREATE TABLE IF NOT EXISTS other (n int)")
        other = self.connect()
        other.start_copy(f"COPY other FROM STDIN (parallel {count})")
        self.wait_for(f"SELECT count(*) = {count} FROM {WORKERS}")

    def assert_loads_with(self, workers):
        self.observer.sql("CREATE UNIQUE INDEX ON t (n)")
        self.client.start_copy("COPY t FROM STDIN (parallel 8)")
        self.client.send_data(rows(50000))
        self.wait_for("SELECT max(tuples_processed) = 50000 FROM pg_stat_progress_copy")
        self.wait_for(f"SELECT count(*) = {workers} FROM {WORKERS} AND leader_pid = {self.client.pid}")
        reply = self.client.end_copy()
        self.assertEqual(reply.tag, "COPY 50000")
        self.assertEqual(self.client.sql("SET enable_seqscan = off; SET max_parallel_workers_per_gather = 0;"
                                         "SELECT count(*), max(n) FROM t WHERE n > 0"), "50000|50000")
        return reply

    def test_fewer_slots_than_asked(self):
        self.assertEqual(self.assert_loads_with(3).notices, [])

    def test_max_parallel_workers(self):
        self.client.sql("SET max_parallel_workers = 1")
        self.assert_loads_with(1)

    def test_some_slots_are_taken(self):
        self.hold_workers(2)
        self.assert_loads_with(1)

    def test_no_slot_is_free(self):
        self.hold_workers(3)
        self.client.sql("SET parallel_copy.on_fallback = notice")
        self.assertEqual(self.assert_loads_with(0).notices,
                         ['COPY into "t" cannot use workers: none could be started'])

    def test_getting_none_can_be_an_error(self):
        self.client.sql("SET max_parallel_workers = 0")
        self.assert_failed(self.load(rows(10)), "0A000", "none could be started")


class HugeRows(Limited):
    def test_unclosed_quote(self):
        source = self.file(rows(1000) + b'1\t"' + rows(1, width=97) * 200_000)
        self.assert_source_fails_like_stock(source, "22P04", CSV)

    def test_binary_lengths_beyond_the_input(self):
        self.limit("data", 300 * MB)
        for length, rest, sqlstate in ((2**31 - 1, "", "54000"), (2**31 - 1, "/dev/zero", "54000"),
                                       (2**30, "/dev/zero", "54000"), (100 * MB, "", "22P04"),
                                       (-2, "/dev/zero", "22P04")):
            with self.subTest(length=length, rest=rest):
                start = b"PGCOPY\n\xff\r\n\0" + bytes(8) + struct.pack("!hiii", 2, 4, 1, length) + b"abc"
                path = self.cluster.write_file("input", start)
                self.assert_source_fails_like_stock(f"PROGRAM 'cat {path} {rest}'", sqlstate, "format binary")

    @unittest.skipUnless(LONG, "long form only")
    def test_unclosed_quote_in_endless_input(self):
        copy = f"COPY t FROM PROGRAM $$printf '1\\t\"'; yes {'x' * 99}$$ ({CSV}"
        stock = self.client.execute(copy + ")").error
        self.limit("data", 300 * MB)
        reply = self.client.execute(copy + ", parallel 2)")
        # The detail and the line tell how far the reader had come, which depends on the size of its reads.
        self.assert_failed(reply, stock["sqlstate"], stock["message"])

    @unittest.skipUnless(LONG, "long form only")
    def test_row_of_nearly_a_gigabyte(self):
        size = 1000 * MB
        program = f"printf '1\\ta\\n2\\t'; head -c {size} /dev/zero | tr '\\0' x; printf '\\n3\\tb\\n'"
        self.client.sql(f"COPY t FROM PROGRAM $${program}$$ (parallel 2)")
        self.assertEqual(self.client.sql("SELECT n, octet_length(s), left(s, 2) FROM t ORDER BY n"),
                         f"1|1|a\n2|{size}|xx\n3|1|b")
        self.assertEqual(self.client.sql(f"SELECT s = repeat('x', {size}) FROM t WHERE n = 2"), "t")
        self.assert_nothing_left()


class Leaks(Limited):
    def usage(self):
        """The client's process's descriptors, mappings of segments, and kilobytes of private memory."""
        process = Path(f"/proc/{self.client.pid}")
        return (len(os.listdir(process / "fd")), (process / "maps").read_text().count("pg_dynshmem"),
                int(re.search(r"RssAnon:\s*(\d+)", (process / "status").read_text())[1]))

    def context_bytes(self):
        # Pending statistics take memory, and would be flushed by the clock.
        self.client.sql("SELECT pg_stat_force_next_flush()")
        return int(self.client.sql("SELECT sum(used_bytes) FROM pg_backend_memory_contexts"))

    def test_failed_loads_leak_nothing(self):
        self.observer.sql("ALTER TABLE t ADD UNIQUE (n), ADD CHECK (n > 0)")
        endings = {b"bad\tx\n": "22P02", b"0\tx\n": "23514", b"1\tx\n": "23505", b"1\r\n": "22P04"}
        loads = [(f"COPY t FROM '{self.cluster.write_file(code, rows(50) + ending)}' (parallel 2)", code)
                 for ending, code in endings.items()]
        loads.append(("COPY t FROM PROGRAM 'exit 1' (parallel 2)", "38000"))

        def fail(count):
            for statement, sqlstate in loads * (count // len(loads)):
                self.assertEqual(self.client.execute(statement).error["sqlstate"], sqlstate)
            return self.context_bytes(), *self.usage()

        self.context_bytes()
        used, descriptors, segments, resident = fail(20)
        used_after, descriptors_after, segments_after, resident_after = fail(1000 if LONG else 100)
        self.assertLess(used_after - used, 4096)
        self.assertLessEqual(descriptors_after, descriptors + 2)  # The table's two other forks.
        self.assertEqual(segments_after, segments)
        self.assertLess(resident_after - resident, 4096)
        self.assert_nothing_left()
