"""After a crash a table has all of a load's rows or none, and all if the commit was acknowledged."""

import contextlib
import itertools
import os
import random
import signal
import time
import unittest

import indexed_table
from faults import IN_WORKERS, rows
from harness import LONG, Scenario, processes, wait_until
from loads import PRELOADED, digest

SEED = int(os.environ.get("PARALLEL_COPY_SEED", 1))
ROUNDS = 80 if LONG else 4  # For each wal_level.
OLD_ROWS = 600
NEW_ROWS = 10000 if LONG else 2500

# What precedes the load in its transaction, and its options.
FORMS = {
    "append": ("", ""),
    "truncate": ("TRUNCATE t;", ""),
    "freeze": ("TRUNCATE t;", ", freeze"),
    "create": (f"DROP TABLE t; {indexed_table.CREATE}", ""),
}
READY = "database system is ready to accept connections"
ONES = "1\n" * 100000


class CrashRounds(Scenario):
    forms = FORMS
    rounds = ROUNDS

    def prepare(self, wal_level):
        self.cluster = self.start_cluster(
            {**PRELOADED, "wal_level": wal_level, "max_wal_senders": 0, "wal_skip_threshold": 0,
             "shared_buffers": "2MB", "maintenance_work_mem": "1MB"}, ["--data-checksums"])
        self.cluster.sql("CREATE SCHEMA checks; CREATE EXTENSION amcheck SCHEMA checks;"
                         f"CREATE EXTENSION pg_visibility SCHEMA checks; {indexed_table.CREATE}")
        new_rows = indexed_table.rows(OLD_ROWS + 1, OLD_ROWS + NEW_ROWS)
        self.input = indexed_table.export(self.cluster, "input", new_rows)
        self.cluster.sql(f"CREATE TABLE new_rows AS {new_rows}")

    def input_for(self, _):
        return self.input

    def reset_table(self, form):
        """Leaves old rows with room among them. Returns the digests without and with the load."""
        kept = "TABLE t UNION ALL" if not self.forms[form][0] else ""
        return self.cluster.sql(f"""
            TRUNCATE t; INSERT INTO t {indexed_table.rows(1, OLD_ROWS)};
            DELETE FROM t WHERE id % 200 < 60; VACUUM t;
            {digest("t")}; {digest(f"({kept} TABLE new_rows)")}""").splitlines()

    def begin_load(self, form, isolation="READ COMMITTED"):
        before, options = self.forms[form]
        session = self.cluster.session()
        # The update logs changes to pages that the load may not have logged.
        session.send(f"""
            BEGIN ISOLATION LEVEL {isolation}; {before}
            COPY t FROM '{self.input_for(form)}' WITH (parallel 3 {options});
            UPDATE t SET body = body || '' WHERE id % 280 = 0;
            COMMIT;""")
        return session

    def stop_a_worker(self, load):
        """Returns a worker that cannot exit before the next signal, or None if the load has got past them."""
        for pid in processes.children(self.cluster.pid):
            title = processes.read(pid, "cmdline")
            if f"parallel worker for PID {load.pid}" in title and processes.pause(pid):
                return pid
        return None

    def kill_backend(self, pid):
        starts = self.cluster.log().count(READY)
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: self.cluster.log().count(READY) > starts, "recovery")

    def kill_worker(self, load):
        self.kill_backend(self.stop_a_worker(load) or load.pid)

    def kill_leader(self, load):
        self.kill_backend(load.pid)

    def kill_server(self, _):
        self.cluster.kill()
        self.cluster.start()

    def terminate_worker(self, load):
        if worker := self.stop_a_worker(load):
            os.kill(worker, signal.SIGTERM)
            os.kill(worker, signal.SIGCONT)

    def assert_table(self, *digests):
        with self.cluster.session() as session:
            self.assertIn(session.sql(digest("t")), digests)
            indexed_table.assert_intact(self, session)

    def crash_after_commit(self, form):
        """Returns how long the load took."""
        _, loaded = self.reset_table(form)
        with self.begin_load(form) as load:
            started = time.monotonic()
            self.assertEqual(load.wait().tags[-1], "COMMIT")
            duration = time.monotonic() - started
            self.kill_server(load)
        self.assert_table(loaded)
        return duration

    def crash_during_load(self, form, crash, isolation, delay, checkpoint_interval):
        unchanged, loaded = self.reset_table(form)
        with contextlib.ExitStack() as sessions:
            if checkpoint_interval:
                checkpoints = sessions.enter_context(self.cluster.session())
                checkpoints.send(f"CHECKPOINT; SELECT pg_sleep({checkpoint_interval});" * 3000)
            load = sessions.enter_context(self.begin_load(form, isolation))
            time.sleep(delay)
            crash(load)
            acknowledged = "COMMIT" in load.wait(check=False).tags
        self.assert_table(*([loaded] if acknowledged else [loaded, unchanged]))

    def run_rounds(self, wal_level, committed_forms):
        self.prepare(wal_level)
        duration = min(self.crash_after_commit(form) for form in (self.forms if LONG else committed_forms))

        chance = random.Random(f"{SEED} {wal_level}")
        crashes = [self.kill_worker, self.kill_leader, self.kill_server, self.terminate_worker]
        forms = list(self.forms)
        for number, crash in zip(range(self.rounds), itertools.cycle(crashes)):
            if number % len(forms) == 0:
                chance.shuffle(forms)
            form = forms[number % len(forms)]
            # The workers are gone well before the commit.
            moment = chance.uniform(0.05, 0.7 if "worker" in crash.__name__ else 1.3)
            isolation = "SERIALIZABLE" if crash == self.terminate_worker else "READ COMMITTED"
            interval = chance.choice([None, 0.02, 0.1])
            try:
                self.crash_during_load(form, crash, isolation, moment * duration, interval)
            except Exception as error:
                raise AssertionError(f"seed {SEED}, round {number}: {form}, {crash.__name__}") from error


class Crashes(CrashRounds):
    def test_minimal_wal(self):
        self.run_rounds("minimal", ["truncate", "create"])

    def test_replica_wal(self):
        self.run_rounds("replica", ["freeze"])

    def test_logical_wal(self):
        self.run_rounds("logical", ["append"])


class Sequences(Scenario):
    def setUp(self):
        self.cluster = self.start_cluster({"shared_preload_libraries": "parallel_copy", **IN_WORKERS})
        self.cluster.sql("CREATE TABLE t (id bigserial PRIMARY KEY, n int)")
        self.load = f"COPY t (n) FROM '{self.cluster.write_file('input', ONES)}' (parallel 2);"

    def test_values_are_not_given_again_after_a_crash(self):
        self.cluster.sql("SELECT nextval('t_id_seq'); CHECKPOINT;" + self.load)
        self.cluster.kill()
        self.cluster.start()
        found = self.cluster.sql("SELECT nextval('t_id_seq') > max(id), count(*) FROM t")
        self.assertEqual(found, "t|100000")

    def test_others_draw_meanwhile(self):
        with self.cluster.session() as loader, self.cluster.session() as inserter:
            inserter.send("INSERT INTO t (n) SELECT 2 FROM generate_series(1, 200000);")
            loader.sql(self.load * 2)
            inserter.wait()
        self.assertEqual(self.cluster.sql("SELECT count(*), max(id) FROM t"), "400000|400000")


class StalledWalWriter(Scenario):
    def test_workers_write_the_wal_themselves(self):
        # The load fits in the buffers, so nothing forces its WAL out. The writer is paused in a long sleep,
        # where it holds no lock.
        cluster = self.start_cluster({**PRELOADED, "wal_buffers": "16MB", "bgwriter_lru_maxpages": 0,
                                      "wal_writer_delay": "10s"})
        cluster.sql("CREATE TABLE t (n int, s text)")
        source = cluster.write_file("input", rows(10000, width=1000))
        find_writer = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'"
        wait_until(lambda: cluster.sql(f"{find_writer} AND wait_event = 'WalWriterMain'"), "the WAL writer")
        self.assertTrue(processes.pause(int(cluster.sql(find_writer))))

        with cluster.session() as load:
            load.sql(f"BEGIN; COPY t FROM '{source}' WITH (parallel 1)")
            unwritten = int(load.sql("SELECT pg_current_wal_insert_lsn() - pg_current_wal_lsn()"))
            loaded = load.sql(f"COMMIT; {digest('t')}")
            cluster.kill()
        cluster.start()
        self.assertLess(unwritten, 2 * 1024 * 1024)
        self.assertEqual(cluster.sql(digest("t")), loaded)


class SettlingCrashes(CrashRounds):
    """The input has bad rows and duplicates, and leaves the same rows as the clean one."""

    rejecting = ", on_error reject, reject_table bad"
    forms = {"reject": ("", rejecting), "update": ("", f"{rejecting}, on_conflict update"),
             "ignore": ("TRUNCATE t;", f"{rejecting}, on_conflict ignore, freeze")}
    rounds = 40 if LONG else 3

    def prepare(self, wal_level):
        super().prepare(wal_level)
        # With an exclusion constraint, workers would store no rows.
        self.cluster.sql("ALTER TABLE t DROP CONSTRAINT t_code; CREATE INDEX t_code ON t USING hash (code)")
        good = self.input.read_text()
        losers = "".join(row.replace("\t", "\tloser ", 1) + "\nbad\n" for row in good.splitlines()[9::10])
        self.first_wins = self.cluster.write_file("first_wins", good + losers)
        self.last_wins = self.cluster.write_file("last_wins", losers + good)

    def input_for(self, form):
        return self.last_wins if form == "update" else self.first_wins

    def reset_table(self, form):
        self.cluster.sql("DROP TABLE IF EXISTS bad")
        self.reject_count = NEW_ROWS // 10 * (2 if form == "reject" else 1)
        unchanged, self.loaded = super().reset_table(form)
        return unchanged, self.loaded

    def assert_table(self, *digests):
        super().assert_table(*digests)
        if self.cluster.sql(digest("t")) == self.loaded:
            self.assertEqual(self.cluster.sql("SELECT count(*) FROM bad"), str(self.reject_count))
        else:
            self.assertEqual(self.cluster.sql("SELECT to_regclass('bad')"), "")

    def test_rows_on_trial(self):
        self.run_rounds("replica", ["update"])

    @unittest.skipUnless(LONG, "long form only")
    def test_minimal_wal(self):
        self.run_rounds("minimal", [])

    @unittest.skipUnless(LONG, "long form only")
    def test_logical_wal(self):
        self.run_rounds("logical", [])
