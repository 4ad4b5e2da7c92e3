"""Other sessions read, insert and vacuum in the table while it is loaded."""

import contextlib
import itertools
import os
import random
import signal
import time

import indexed_table
from harness import LONG, processes, wait_until
from loads import PARALLEL, OpenLoad, SharedServer, digest, lines

ROWS = 30000 if LONG else 3000


class SharedTable(SharedServer):
    settings = {"shared_buffers": "2MB"}

    def test_readers_inserters_and_vacuum(self):
        self.sql(indexed_table.CREATE)
        # A load that began during the truncation would be serial.
        self.sql("ALTER TABLE t SET (toast.vacuum_truncate = off)")
        loaded = indexed_table.rows(1, ROWS)
        path = indexed_table.export(self.cluster, "input", loaded)
        load, inserter, vacuum = self.session(), self.session(), self.session()
        next_id = ROWS + 1
        for ending in ("ROLLBACK", "COMMIT"):
            load.send(f"BEGIN; COPY t FROM '{path}' {PARALLEL}; SELECT 'done';")
            done = f"SELECT query LIKE '%done%' FROM pg_stat_activity WHERE pid = {load.pid}"
            finished = False
            while not finished:
                finished = self.sql(done) == "t" or self.has_failed(load)
                vacuum.send("VACUUM t;")
                for next_id in range(next_id, next_id + 5):
                    inserter.send(f"INSERT INTO t {indexed_table.rows(next_id, next_id)};")
                next_id += 1
                self.assert_unseen()
                inserter.wait()
                vacuum.wait()
            load.wait()
            self.assert_unseen()
            load.sql(ending)
        self.assertEqual(self.sql(digest("t")), self.sql(digest(indexed_table.rows(1, next_id - 1))))
        indexed_table.assert_intact(self, self.monitor)

    def has_failed(self, load):
        return "aborted" in self.sql(f"SELECT state FROM pg_stat_activity WHERE pid = {load.pid}")

    def assert_unseen(self):
        """An index-only scan would return uncommitted rows from a page that is wrongly all-visible."""
        query = f"SELECT count(*) FROM t WHERE id <= {ROWS}"
        index_only = "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off"
        self.assertEqual(self.sql(f"{query}; BEGIN; {index_only}; {query}; COMMIT"), "0\n0")

    def test_pages_taken_from_a_paused_worker(self):
        # A worker extends the table before it fills the new pages, and others may get there first.
        # Four workers leave those pages out of the cache meanwhile, and one does not.
        for seed, workers in itertools.product(range(6 if LONG else 1), (1, 4)):
            self.load_with_pauses(random.Random(seed), workers, rounds=6 if workers == 1 else 18)
            self.reset()

    def load_with_pauses(self, chance, worker_count, rounds):
        self.sql("CREATE TABLE t (id int, note text) WITH (fillfactor = 10)")
        load = OpenLoad(self, "t", f"WITH (parallel {worker_count})", lines(range(1000)),
                        "SET parallel_copy.chunk_size = '256kB'")
        find_workers = f"SELECT pid FROM pg_stat_activity WHERE leader_pid = {load.session.pid}"
        wait_until(lambda: len(self.sql(find_workers).split()) == worker_count)
        workers = [int(pid) for pid in self.sql(find_workers).split()]
        intruder = self.session()
        for _ in range(rounds):
            self.intrude(load, workers, intruder, chance)
        load.finish()
        counts = self.sql("SELECT count(*) FILTER (WHERE id >= 0), count(*) FILTER (WHERE id < 0) FROM t")
        self.assertEqual(counts, f"{1000 + rounds * 3000}|{rounds * 400}")
        self.assertEqual(indexed_table.damage(self.monitor), "")

    def intrude(self, load, workers, intruder, chance):
        file = self.cluster.data / self.sql("SELECT pg_relation_filepath('t')")
        size = file.stat().st_size
        load.session.send(lines(range(3000)))
        # The moment decides only how likely the pages are to be taken, and never the outcome.
        deadline = time.monotonic() + 1
        while file.stat().st_size == size and time.monotonic() < deadline:
            time.sleep(0.0002)
        time.sleep(chance.uniform(0, 0.001))
        try:
            # All at once, as pause() takes a moment for each.
            for worker in workers:
                os.kill(worker, signal.SIGSTOP)
            for worker in workers:
                processes.pause(worker)
            # VACUUM offers the empty pages, and each row fills one. There are more of them than buffers.
            intruder.send("""VACUUM (TRUNCATE off) t;
                INSERT INTO t SELECT -1, repeat('x', 700) FROM generate_series(1, 400); SELECT 'done';""")
            # The worker may have been stopped with a lock or a read that the intruder needs.
            done = f"""SELECT query LIKE '%done%' OR wait_event_type IN ('Lock', 'LWLock', 'IPC')
                FROM pg_stat_activity WHERE pid = {intruder.pid}"""
            with contextlib.suppress(TimeoutError):
                wait_until(lambda: self.monitor.sql(done, timeout=1) == "t", timeout=1)
        finally:
            for worker in workers:
                os.kill(worker, signal.SIGCONT)
        self.monitor.wait()  # It may have needed such a lock too, and still owe its answer.
        intruder.wait()
        intruder.sql("SELECT")

    def test_pages_dropped_from_the_kernels_cache(self):
        self.sql("CREATE TABLE t (id int, note text)")
        copy = self.copy_from_file("t", PARALLEL, lines(range(100000)))
        self.session().sql(f"SET parallel_copy.cache_limit = 0; {copy}")
        self.assertEqual(self.sql(digest("t")),
                         self.sql(digest("(SELECT generate_series(0, 99999), repeat('x', 100))")))
        self.assertEqual(indexed_table.damage(self.monitor), "")

    def test_loads_into_one_table(self):
        self.sql(indexed_table.CREATE)
        everything = indexed_table.rows(1, ROWS)
        parts = [f"(SELECT * FROM {everything} r WHERE id % 3 = {part})" for part in range(3)]
        paths = [indexed_table.export(self.cluster, f"part_{n}", part) for n, part in enumerate(parts)]
        for load in [self.start(f"COPY t FROM '{path}' {PARALLEL}") for path in paths]:
            load.wait()
        self.assertEqual(self.sql(digest("t")), self.sql(digest(everything)))
        indexed_table.assert_intact(self, self.monitor)
