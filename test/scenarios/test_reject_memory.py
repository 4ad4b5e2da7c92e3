"""With every row bad, no process's memory grows with the input, and a large row is not copied often."""

import re
import threading

from harness import LONG, processes
from loads import SharedServer

ROWS = 2_000_000 if LONG else 200_000
# Buffers of bounded size take about half of this. A leak of 50 bytes a row takes at least 10 MB.
ALLOWED_GROWTH_KB = 6 * 1024
# With one worker, all rows pass through the same processes.
REJECTING = "(parallel 1, on_error reject, reject_table bad)"


def private_kilobytes(pid):
    found = re.search(r"RssAnon:\s*(\d+)", processes.read(pid, "status"))
    return int(found[1]) if found else 0


class RejectMemory(SharedServer):
    """Samples can miss a peak, so they are only ever compared with a limit, and never with other samples."""

    settings = {"work_mem": "64kB", "maintenance_work_mem": "1MB", "jit": "off"}

    def peak(self, session, copy):
        """The most private memory that the leader or a worker was seen to have, in kilobytes."""
        find_workers = f"SELECT pid FROM pg_stat_activity WHERE leader_pid = {session.pid}"
        samples = []
        done = threading.Event()

        def watch():
            while not done.is_set():
                family = [session.pid, *map(int, self.sql(find_workers).split())]
                for _ in range(5):
                    samples.extend(map(private_kilobytes, family))
                    done.wait(0.005)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            session.sql(copy, timeout=600)
        finally:
            done.set()
            watcher.join()
        return max([*samples, private_kilobytes(session.pid)])

    def assert_growth_is_bounded(self, target, options, row, count):
        """From what the leader has after a load of one row, which fills its caches."""
        session = self.session()
        session.sql(self.copy_from_file(target, options, f"{row(0)}\n"))
        start = private_kilobytes(session.pid)
        copy = self.copy_from_file(target, options, "".join(f"{row(n)}\n" for n in range(1, count)))
        self.assertLess(self.peak(session, copy) - start, ALLOWED_GROWTH_KB)

    def assert_bounded(self, table, row):
        self.sql(table)
        self.assert_growth_is_bounded("t", REJECTING, row, ROWS)
        self.assertEqual(self.sql("SELECT count(*) FROM bad"), str(ROWS))

    def test_large_field(self):
        size = (240 if LONG else 60) * 1024 * 1024
        # The server itself needs four copies to word the error.
        for workers in (1, 0):
            with self.subTest(workers=workers):
                self.sql("DROP TABLE IF EXISTS t, bad; CREATE TABLE t (a int)")
                peak = self.peak(self.session(), self.copy_from_file(
                    "t", f"(parallel {workers}, on_error reject, reject_table bad)", b"9" * size + b"\n"))
                self.assertLess(peak * 1024, 4.6 * size)
                self.assertEqual(self.sql("SELECT length(raw), length(message), right(message, 20) FROM bad"),
                                 f"{size}|1003|nge for type integer")

    def test_notices_of_an_index(self):
        self.sql("CREATE TABLE t (id uuid DEFAULT gen_random_uuid(), s text);"
                 "CREATE INDEX ON t (id) WHERE numnode(plainto_tsquery('simple', s)) > 0")
        # Each row makes a query without words, and so a notice.
        self.assert_growth_is_bounded("t (s)", "(parallel 1)", lambda _: "", ROWS)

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
