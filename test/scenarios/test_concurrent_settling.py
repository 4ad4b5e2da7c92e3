"""Under on_conflict and on_error reject, a load meets other writers as INSERT does."""

import itertools
import os
import signal

import indexed_table
from harness import processes
from loads import CHECK_INDEXES, OpenLoad, SharedServer, digest, lines

KEYS = range(600)
CONTESTED = 300
PLAIN = "CREATE TABLE t (id int PRIMARY KEY, note text);"
# One for each way of settling rows. The contested row may come on top.
TABLES = {
    "on trial": PLAIN + "CREATE UNIQUE INDEX ON t ((-id)) WHERE id < 0;",
    "probed": PLAIN + "INSERT INTO t VALUES (-1);",
    "by the leader": PLAIN + "ALTER TABLE t ADD EXCLUDE USING btree (id WITH =) WHERE (id < 0);",
}
# The options, and the clause of an INSERT that leaves the same rows.
MODES = {
    "ignore": ("on_conflict ignore", "DO NOTHING"),
    "update": ("on_conflict update", "(id) DO UPDATE SET id = excluded.id, note = excluded.note"),
    "reject": ("on_error reject", "DO NOTHING"),
}
INSERT = f"INSERT INTO t VALUES ({CONTESTED}, 'theirs');"


class Settling(SharedServer):
    def setUp(self):
        super().setUp()
        self.rival, self.loader = self.session(), self.session()
        self.input = self.cluster.write_file("input", lines(KEYS))

    def race(self, setup, rival, ending, isolation, load):
        """The rival acts after the load's snapshot is taken, and ends once the load waits for it."""
        self.sql(f"DROP TABLE IF EXISTS t, parent; {setup}")
        self.loader.sql(f"BEGIN ISOLATION LEVEL {isolation}; SELECT 1")
        self.rival.sql(f"BEGIN; {rival}")
        self.loader.send(f"{load};")
        self.wait_until_blocked(self.loader, by=self.rival)
        self.rival.sql(ending)
        result = self.loader.wait(check=False)
        self.loader.sql("COMMIT")
        row_count = None if result.failed else int(result.tags[-1].split()[-1])
        return result.sqlstate, row_count, self.sql(digest("t"))

    def assert_as_insert(self, old_rows, rival, endings, isolation="READ COMMITTED", modes=MODES):
        """`endings` gives the expected SQLSTATE for each."""
        for mode, (ending, sqlstate) in itertools.product(modes, endings.items()):
            options, clause = MODES[mode]
            insert = (f"INSERT INTO t SELECT i, repeat('x', 100) FROM generate_series(0, {KEYS[-1]}) i "
                      f"ON CONFLICT {clause}")
            copy = f"COPY t FROM '{self.input}' (parallel 2, {options})"
            for way, table in TABLES.items():
                with self.subTest(mode=mode, ending=ending, way=way):
                    expected = self.race(table + old_rows, rival, ending, isolation, insert)
                    self.assertEqual(expected[0], sqlstate)
                    self.assertEqual(self.race(table + old_rows, rival, ending, isolation, copy), expected)
                    self.assertEqual(indexed_table.damage(self.monitor), "")

    def test_insert(self):
        self.assert_as_insert("", INSERT, {"COMMIT": None, "ROLLBACK": None})

    def test_waiting_holds_no_key(self):
        again = f"DELETE FROM t WHERE id = {CONTESTED}; {INSERT} COMMIT"
        self.assert_as_insert("", INSERT, {again: None})

    def test_dropped_row_holds_no_key(self):
        """Its second key is free at once, and not only when the load's transaction ends."""
        self.sql("CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1);"
                 "CREATE TABLE t (a int PRIMARY KEY, b int UNIQUE, p int REFERENCES parent, note text)")
        for options, dropped in (("on_conflict ignore", "1,2,1"), ("on_error reject", "1,2,1"),
                                 ("on_error reject", "2,2,9")):
            with self.subTest(options=options, dropped=dropped):
                copy = self.copy_from_file("t (a, b, p)", f"(format csv, parallel 2, {options})",
                                           f"1,1,1\n{dropped}\n")
                self.loader.sql(f"BEGIN; {copy}")
                try:
                    self.rival.sql("SET lock_timeout = 1; INSERT INTO t VALUES (2, 2, 1)")
                finally:
                    self.loader.sql("COMMIT")
                self.assertEqual(self.sql("SELECT a, b FROM t ORDER BY a"), "1|1\n2|2")
                self.assertEqual(indexed_table.damage(self.monitor), "")
                self.sql("TRUNCATE t")

    def test_two_loads_of_the_same_rows(self):
        many = self.cluster.write_file("many", lines(range(50000)))
        self.sql(PLAIN)
        for session in (self.rival, self.loader):
            session.send(f"COPY t FROM '{many}' (parallel 2, on_conflict ignore);")
        tags = [session.wait().tags for session in (self.rival, self.loader)]
        self.assertEqual(sorted(tags), [["COPY 0"], ["COPY 50000"]])
        self.assertEqual(indexed_table.damage(self.monitor), "")

    def test_update(self):
        self.assert_as_insert(INSERT, "UPDATE t SET note = 'changed' WHERE id > 0", {"COMMIT": None})

    def test_update_of_the_key(self):
        self.assert_as_insert(INSERT, "UPDATE t SET id = 9999 WHERE id > 0", {"COMMIT": None})

    def test_delete(self):
        self.assert_as_insert(INSERT, "DELETE FROM t WHERE id > 0", {"COMMIT": None, "ROLLBACK": None})

    def test_row_lock(self):
        self.assert_as_insert(INSERT, "SELECT FROM t FOR SHARE", {"COMMIT": None}, modes=["update"])

    def test_row_changes_while_it_is_locked(self):
        for change in ("UPDATE t SET note = 'changed' WHERE id > 0", "DELETE FROM t WHERE id > 0"):
            for isolation, sqlstate in (("READ COMMITTED", None), ("REPEATABLE READ", "40001")):
                self.assert_as_insert(INSERT, "SELECT FROM t FOR UPDATE", {f"{change}; COMMIT": sqlstate},
                                      isolation, ["update"])

    def test_repeatable_read(self):
        for old_rows, rival in (("", INSERT), (INSERT, "UPDATE t SET note = 'changed' WHERE id > 0")):
            self.assert_as_insert(old_rows, rival, {"COMMIT": "40001"}, "REPEATABLE READ",
                                  ["ignore", "update"])

    def test_repeatable_read_rejects_a_key_that_it_cannot_see(self):
        """A plain INSERT would get a unique violation too."""
        copy = f"COPY t FROM '{self.input}' (parallel 2, on_error reject)"
        for way, table in TABLES.items():
            with self.subTest(way):
                self.assertEqual(self.race(table, INSERT, "COMMIT", "REPEATABLE READ", copy)[:2],
                                 (None, len(KEYS) - 1))

    def test_parent_being_deleted(self):
        setup = f"""CREATE TABLE parent (id int PRIMARY KEY);
            INSERT INTO parent SELECT generate_series(0, {KEYS[-1]});
            CREATE TABLE t (id int REFERENCES parent, note text)"""
        copy = f"COPY t FROM '{self.input}' (parallel 2, on_error reject)"
        for ending, stored in (("COMMIT", len(KEYS) - 1), ("ROLLBACK", len(KEYS))):
            with self.subTest(ending):
                outcome = self.race(setup, f"DELETE FROM parent WHERE id = {CONTESTED}", ending,
                                    "READ COMMITTED", copy)
                self.assertEqual(outcome[:2], (None, stored))

    def test_conflicting_row_counts_as_read(self):
        """Each transaction reads what the other writes. Servers have noticed that since November 2026."""
        def write_skew(table, load):
            self.sql(f"DROP TABLE IF EXISTS t, a; {table} {INSERT} CREATE TABLE a (id int)")
            self.rival.sql("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE a")
            self.loader.sql(f"BEGIN ISOLATION LEVEL SERIALIZABLE; {load}; INSERT INTO a VALUES (1); COMMIT")
            self.rival.send(f"DELETE FROM t WHERE ctid = '{self.sql(place)}'; COMMIT;")
            sqlstate = self.rival.wait(check=False).sqlstate
            self.rival.sql("ROLLBACK")
            return sqlstate

        place = f"SELECT ctid FROM t WHERE id = {CONTESTED}"
        for (way, table), mode in itertools.product(TABLES.items(), ("ignore", "reject")):
            with self.subTest(way=way, mode=mode):
                copy = self.copy_from_file("t", f"(parallel 2, {MODES[mode][0]})", lines([CONTESTED]))
                self.assertEqual(write_skew(table, copy),
                                 write_skew(table, INSERT.replace(";", " ON CONFLICT DO NOTHING")))


class AscendingKeys(SharedServer):
    """INSERT takes these keys in one order, so that no two statements can deadlock."""

    settings = {"deadlock_timeout": "50ms", "max_worker_processes": 16, "max_parallel_workers": 16}
    PARTITIONED = """CREATE TABLE t (id int PRIMARY KEY, note text) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (5000);
        CREATE TABLE high PARTITION OF t DEFAULT;"""
    TWO_INDEXES = """CREATE TABLE t (id int, note text);
        CREATE UNIQUE INDEX ON t (id) WHERE id < 5000; CREATE UNIQUE INDEX ON t (id) WHERE id >= 5000;"""

    def wait_until_stalled(self, *sessions):
        for session in sessions:
            self.wait_for(f"SELECT cardinality(pg_blocking_pids({session.pid})) > 0")

    def assert_both_end(self, loads, count):
        self.assertEqual([load.wait(check=False).sqlstate for load in loads], [None, None])
        self.assertEqual(self.sql("SELECT count(*), count(DISTINCT id) FROM t"), f"{count}|{count}")
        self.sql(CHECK_INDEXES)

    def test_each_load_has_most_keys_in_another_index(self):
        cases = [(self.PARTITIONED, options) for options, _ in MODES.values()]
        cases.append((self.TWO_INDEXES, "on_conflict ignore"))
        for (table, options), workers in itertools.product(cases, (0, 1, 3)):
            with self.subTest(table=table, options=options, workers=workers):
                self.reset()
                self.sql(table)
                holder = self.session()
                holder.sql("BEGIN; INSERT INTO t VALUES (4950), (5050)")
                loads = [self.start(self.copy_from_file("t", f"(parallel {workers}, {options})", lines(keys)))
                         for keys in (range(5100), range(4900, 10000))]
                self.wait_until_stalled(*loads)
                holder.sql("ROLLBACK")
                self.assert_both_end(loads, 10000)

    def test_first_load_comes_back_for_later_keys(self):
        """The second must hold none of them while it waits, whether for a new key or for an old row."""
        for old_rows in ("", "INSERT INTO t SELECT generate_series(0, 4999)"):
            with self.subTest(old_rows=old_rows):
                self.reset()
                self.sql(self.PARTITIONED + old_rows)
                first = self.session()
                options = "(parallel 2, on_conflict update)"
                first.sql(f"BEGIN; {self.copy_from_file('t', options, lines(range(5000)))}")
                second = self.start(self.copy_from_file("t", options, lines(range(4900, 10000))))
                self.wait_until_blocked(second, by=first)
                first.send(f"{self.copy_from_file('t', options, lines(range(5000, 6000)))}; COMMIT;")
                self.assert_both_end([first, second], 10000)

    def test_several_rounds(self):
        self.sql(self.PARTITIONED + "CREATE INDEX ON t (note, id); CREATE INDEX ON t (id, note)")
        options = "(parallel 2, on_conflict update)"
        first = OpenLoad(self, "t", options, lines(range(60000)),
                         "SET maintenance_work_mem = '1MB'; SET temp_file_limit = '1GB'")
        self.wait_for("SELECT pg_relation_size('high_pkey') > 8192")
        keys = [10, *range(70000, 71000)]
        second = self.start(self.copy_from_file("t", options, lines(keys)))
        self.wait_until_blocked(second, by=first.session)
        first.end_input(lines(range(60000, 71000)))
        self.assert_both_end([first.session, second], 71000)

    def test_load_of_other_keys_does_not_wait(self):
        """Not even behind a load that waits in its turn, for a lock that the search does not see."""
        self.sql(f"{PLAIN} {INSERT}")
        holder = self.session()
        holder.sql("BEGIN; SELECT FROM t FOR SHARE")
        options = "(parallel 2, on_conflict update)"
        load = self.start(self.copy_from_file("t", options, lines(KEYS)))
        self.wait_until_blocked(load, by=holder)
        holder.sql("SET maintenance_work_mem = '1MB'; SET temp_file_limit = '1GB';"
                   + self.copy_from_file("t", options, lines(range(1000, 400000))) + "; COMMIT")
        load.wait()
        self.assertEqual(self.sql("SELECT count(*) FROM t"), str(399000 + len(KEYS)))

    def test_wait_for_a_turn_ends_at_lock_timeout(self):
        """The first load is slow in its turn. An INSERT of other keys would not wait for it."""
        self.sql(f"{PLAIN} {INSERT}")
        holder = self.session()
        holder.sql("BEGIN; SELECT FROM t FOR SHARE")
        options = "(parallel 2, on_conflict update)"
        # A pause during a check for deadlocks would keep everyone from the lock table.
        first = self.start("SET deadlock_timeout = '1h';" + self.copy_from_file("t", options, lines(KEYS)))
        self.wait_until_blocked(first, by=holder)
        processes.pause(first.pid)
        try:
            holder.sql("COMMIT; SET lock_timeout = '100ms';"
                       "SET maintenance_work_mem = '1MB'; SET temp_file_limit = '1GB';"
                       + self.copy_from_file("t", options, lines(range(1000, 400000))))
        finally:
            os.kill(first.pid, signal.SIGCONT)
        self.assert_both_end([first, holder], 399000 + len(KEYS))


class Frozen(SharedServer):
    def test_older_snapshot_sees_only_rows_that_stay(self):
        rows = "\n".join(f"{i % 1000}\t{i}\t{2 if i % 97 == 0 else 1}" for i in range(1500))
        self.sql("""CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1);
            CREATE TABLE t (id int PRIMARY KEY, n int, p int REFERENCES parent, note text)""")
        standby = self.start_standby(self.cluster, {"max_standby_streaming_delay": -1})
        for options in ("", ", on_conflict ignore", ", on_conflict update"):
            with self.subTest(options):
                readers = [self.session(), self.session(), standby.session()]
                for reader in readers:
                    reader.sql("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
                readers[1].sql("SET enable_seqscan = off; SET enable_bitmapscan = off")
                copy = self.copy_from_file("t (id, n, p)", f"(FREEZE, parallel 2, on_error reject{options})",
                                           rows)
                self.sql(f"BEGIN; TRUNCATE t; {copy}; COMMIT")
                standby.wait_for_replay(self.cluster)

                query = "SELECT id, n FROM t ORDER BY id"
                seen = [reader.sql(f"{query}; COMMIT").splitlines() for reader in readers]
                readers[2].close()
                self.assertEqual(set(seen[0]) - set(self.sql(query).splitlines()), set())
                self.assertGreater(len(seen[0]), 400)
                self.assertEqual(seen[1:], [seen[0]] * 2)
                for server in (self.cluster, standby):
                    self.assertEqual(server.sql("SELECT checks.pg_check_frozen('t') UNION ALL "
                                                "SELECT checks.pg_check_visible('t')"), "")
                self.assertEqual(indexed_table.damage(self.monitor), "")

    def test_rows_stored_singly_are_not_thawed(self):
        """None of them is frozen, and such a table need not have the pages of a heap."""
        def pages_asked_for(freeze):
            copy = self.copy_from_file("t", f"(FREEZE {freeze}, parallel 2, on_error reject)", lines(KEYS))
            return self.session().sql(f"""SET parallel_copy.on_fallback = silent;
                BEGIN; CREATE TEMP TABLE t (id int CHECK (txid_current() > 0), note text); {copy};
                SELECT pg_stat_get_xact_blocks_fetched('t'::regclass); ROLLBACK""")

        self.assertEqual(pages_asked_for("on"), pages_asked_for("off"))
