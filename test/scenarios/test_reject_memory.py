"""With every row bad, no process's memory grows with the input, and a large row is not copied often."""

import re
import threading
import time

from harness import LONG, processes
from loads import SharedServer

FEW, MANY = (400_000, 2_000_000) if LONG else (15_000, 75_000)
ALLOWED_GROWTH_KB = 2048


def private_kilobytes(pid):
    found = re.search(r"RssAnon:\s*(\d+)", processes.read(pid, "status"))
    return int(found[1]) if found else 0


class RejectMemory(SharedServer):
    # Small budgets, which the smaller load fills already.
    settings = {"work_mem": "64kB", "maintenance_work_mem": "1MB", "jit": "off"}

    def peaks(self, copy, check=True):
        """The most private memory that the leader had, and that a worker had, in kilobytes."""
        session = self.session()
        samples = [(session.pid, 0), (0, 0)]
        done = threading.Event()

        def watch():
            while not done.is_set():
                family = [session.pid, *(pid for pid in processes.children(self.cluster.pid)
                                         if f"for PID {session.pid}" in processes.read(pid, "cmdline"))]
                for _ in range(5):
                    samples.extend((pid, private_kilobytes(pid)) for pid in family)
                    time.sleep(0.005)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            session.send(f"{copy};")
            session.wait(check=check, timeout=600)
        finally:
            done.set()
            watcher.join()
        return (max(size for pid, size in samples if pid == session.pid),
                max(size for pid, size in samples if pid != session.pid))

    def peak(self, table, row, count):
        self.sql(f"DROP TABLE IF EXISTS t, bad; {table}")
        peaks = self.peaks(self.copy_from_file("t", "(parallel 2, on_error reject, reject_table bad)",
                                               "".join(f"{row(n)}\n" for n in range(count))))
        self.assertEqual(self.sql("SELECT count(*) FROM bad"), str(count))
        return max(peaks)

    def assert_bounded(self, table, row):
        self.assertLess(self.peak(table, row, MANY), self.peak(table, row, FEW) + ALLOWED_GROWTH_KB)

    def test_large_field(self):
        size = (240 if LONG else 60) * 1024 * 1024
        # The server itself needs four copies to word the error.
        for workers in (1, 0):
            with self.subTest(workers=workers):
                self.sql("DROP TABLE IF EXISTS t, bad; CREATE TABLE t (a int)")
                leader, worker = self.peaks(self.copy_from_file(
                    "t", f"(parallel {workers}, on_error reject, reject_table bad)", b"9" * size + b"\n"))
                self.assertLess(max(leader, worker) * 1024, 4.6 * size)
                self.assertEqual(self.sql("SELECT length(raw), length(message), right(message, 20) FROM bad"),
                                 f"{size}|1003|nge for type integer")

    def test_notices_of_an_index(self):
        def peak(count):
            self.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (id uuid DEFAULT gen_random_uuid(), s text);"
                     "CREATE INDEX ON t USING gin (to_tsvector('simple', s))")
            return max(self.peaks(self.copy_from_file("t (s)", "(parallel 1)", f"{'w' * 2100}\n" * count)))

        self.assertLess(peak(5000), peak(1000) + ALLOWED_GROWTH_KB)

    def test_values(self):
        self.assert_bounded("CREATE TABLE t (id serial, a int[], j jsonb)",
                            lambda n: ("1\t{1,x}\t1", '1\t{1}\t{"a": [', "1")[n % 3])

    def test_domains_and_checks(self):
        self.sql("CREATE DOMAIN positive AS int CHECK (VALUE > 0)")
        self.assert_bounded("CREATE TABLE t (a positive, b int NOT NULL CHECK (b < 0))",
                            lambda n: (f"-{n}\t-1", f"1\t{n}", "1\t\\N")[n % 3])

    def test_duplicates_on_trial(self):
        self.assert_bounded("CREATE TABLE t (a int UNIQUE, b text UNIQUE); INSERT INTO t VALUES (0, 'b')",
                            lambda n: f"{n + 1}\tb")

    def test_duplicates_of_old_rows(self):
        self.assert_bounded("CREATE TABLE t (a int UNIQUE); INSERT INTO t SELECT generate_series(0, 999)",
                            lambda n: n % 1000)

    def test_missing_parents(self):
        self.sql("CREATE TABLE parent (id int PRIMARY KEY)")
        self.assert_bounded("CREATE TABLE t (a int REFERENCES parent)", lambda n: n % 5000)

    def test_keys_that_cannot_be_computed(self):
        self.assert_bounded("CREATE TABLE t (a int UNIQUE, b int); CREATE INDEX ON t ((a / b))",
                            lambda n: f"{n}\t0")
