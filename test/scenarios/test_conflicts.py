"""A load that conflicts with another transaction waits, fails or wins as stock COPY does."""

import indexed_table
from harness import LONG
from loads import PARALLEL, OpenLoad, SharedServer, lines

UNIQUE = "CREATE TABLE t (id int PRIMARY KEY, note text)"
EXCLUSION = "CREATE TABLE t (id int, note text, EXCLUDE USING btree (id WITH =))"
DEFERRED = "CREATE TABLE t (id int UNIQUE DEFERRABLE INITIALLY DEFERRED, note text)"


class Conflicts(SharedServer):
    def start_load(self, options, keys=range(2000), before=""):
        return self.start(before + self.copy_from_file("t", options, lines(keys)))

    def holding(self, statements):
        session = self.session()
        session.sql(f"BEGIN; {statements}")
        return session


class Keys(Conflicts):
    def test_load_waits_for_a_load_with_some_of_its_keys(self):
        for table, sqlstate in ((UNIQUE, "23505"), (EXCLUSION, "23P01"), (DEFERRED, "23505")):
            for ending, expected in (("COMMIT", sqlstate), ("ROLLBACK", None)):
                def scenario(options):
                    self.sql(table)
                    first = self.holding(self.copy_from_file("t", options, lines(range(1500, 2500))))
                    second = self.start_load(options)
                    self.wait_until_blocked(second, by=first)
                    first.sql(ending)
                    result = second.wait(check=False)
                    self.assertEqual(indexed_table.damage(self.monitor), "")
                    return result.sqlstate, result.messages, self.sql("SELECT count(*), min(id) FROM t")

                with self.subTest(table=table, ending=ending):
                    self.assertEqual(self.same_as_stock(scenario)[0], expected)

    def test_key_being_deleted(self):
        for ending, expected in (("COMMIT", None), ("ROLLBACK", "23505")):
            def scenario(options):
                self.sql(f"{UNIQUE}; INSERT INTO t VALUES (700)")
                deleter = self.holding("DELETE FROM t")
                load = self.start_load(options)
                self.wait_until_blocked(load, by=deleter)
                deleter.sql(ending)
                return load.wait(check=False)

            with self.subTest(ending):
                self.assertEqual(self.same_as_stock(scenario).sqlstate, expected)

    def test_one_of_several_racing_loads_wins(self):
        for _ in range(30 if LONG else 3):
            self.sql(UNIQUE)
            keys = [range(2000), range(2999, 999, -1), range(500, 2500)]
            loads = [self.start_load(PARALLEL, some, "SET deadlock_timeout = '20ms';") for some in keys]
            outcomes = [load.wait(check=False).sqlstate for load in loads]
            self.assertEqual(outcomes.count(None), 1, outcomes)
            self.assertLessEqual(set(outcomes), {None, "23505", "40P01"})
            winner = keys[outcomes.index(None)]
            self.assertEqual(self.sql("SELECT count(*), min(id) FROM t"), f"2000|{min(winner)}")
            self.assertEqual(indexed_table.damage(self.monitor), "")
            self.reset()

    # A load that waits for one key has already entered all its keys. So the next two can end in a deadlock,
    # where stock COPY gives a unique violation.
    def test_two_loads_wait_for_one_key(self):
        self.sql(UNIQUE)
        holder = self.holding("INSERT INTO t VALUES (0)")
        loads = []
        for keys in (range(2000), [0, *range(2001, 4000)]):
            loads.append(self.start_load(PARALLEL, keys, "SET deadlock_timeout = '20ms';"))
            self.wait_for(f"SELECT cardinality(pg_blocking_pids({loads[-1].pid})) > 0")
        holder.sql("ROLLBACK")
        outcomes = {load.wait(check=False).sqlstate for load in loads}
        self.assertIn(outcomes, [{None, "23505"}, {None, "40P01"}])
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "2000")

    def test_holder_of_a_key_inserts_a_later_one(self):
        self.sql(UNIQUE)
        other = self.holding("SET deadlock_timeout = '20ms'; INSERT INTO t VALUES (1)")
        load = self.start_load(PARALLEL, before="SET deadlock_timeout = '1h';")
        self.wait_until_blocked(load, by=other)
        other.send("INSERT INTO t VALUES (1500); COMMIT;")
        outcomes = other.wait(check=False).sqlstate, load.wait(check=False).sqlstate
        self.assertIn((*outcomes, self.sql("SELECT count(*) FROM t")),
                      [(None, "23505", "2"), ("40P01", None, "2000")])

    def test_deadlock_is_detected(self):
        self.sql(UNIQUE)
        other = self.holding("SET deadlock_timeout = '10ms'; INSERT INTO t VALUES (1500)")
        load = self.start_load(PARALLEL, before="SET deadlock_timeout = '1h';")
        self.wait_until_blocked(load, by=other)
        other.send("INSERT INTO t VALUES (1);")
        self.assertEqual(other.wait(check=False).sqlstate, "40P01")
        load.wait()
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "2000")


class Waits(Conflicts):
    # A check that makes a worker wait for a lock on table gate, from line 1001 on.
    GATED = """
        CREATE TABLE gate ();
        CREATE FUNCTION passes(id int) RETURNS bool STABLE PARALLEL SAFE LANGUAGE plpgsql
            AS 'BEGIN IF id = 1000 THEN PERFORM FROM gate; END IF; RETURN true; END';
        CREATE TABLE t (id int CHECK (passes(id)), note text)"""

    def test_deadlock_through_a_worker_is_detected(self):
        self.sql(self.GATED)
        other = self.holding("SET deadlock_timeout = '1h'; LOCK gate")
        load = OpenLoad(self, "t", PARALLEL, lines(range(1000)), "SET deadlock_timeout = '10ms'")
        other.send("LOCK t;")
        self.wait_until_blocked(other, by=load.session)
        self.assertEqual(load.finish(lines(range(1000, 2000)), check=False).sqlstate, "40P01")
        other.wait()

    def test_waits_can_be_cancelled(self):
        waits = {
            "table": (UNIQUE, "LOCK t"),
            "index": (UNIQUE, "REINDEX INDEX t_pkey"),
            "unique key": (UNIQUE, "INSERT INTO t VALUES (1500)"),
            "excluded key": (EXCLUSION, "INSERT INTO t VALUES (1500)"),
            "lock in a worker, and the others for their turn": (self.GATED, "LOCK gate"),
            "parent row": ("""CREATE TABLE parent (id int PRIMARY KEY);
                INSERT INTO parent SELECT generate_series(0, 2000);
                CREATE TABLE t (id int REFERENCES parent, note text)""",
                           "DELETE FROM parent WHERE id = 1500"),
            "sequence": ("CREATE TABLE t (id int, note text, n serial)", "ALTER SEQUENCE t_n_seq RESTART"),
        }
        for name, (tables, obstacle) in waits.items():
            with self.subTest(name):
                self.sql(tables)
                other = self.holding(obstacle)
                load = self.start(self.copy_from_file("t (id, note)", PARALLEL, lines(range(2000))))
                self.wait_until_blocked(load, by=other)
                self.sql(f"SELECT pg_cancel_backend({load.pid})")
                self.assertEqual(load.wait(check=False).sqlstate, "57014")
                self.wait_for(f"SELECT count(*) = 0 FROM pg_stat_activity WHERE leader_pid = {load.pid}")
                other.sql("ROLLBACK")
                self.assertEqual(load.sql("SELECT count(*) FROM t"), "0")
            self.reset()


class Serializable(Conflicts):
    def write_skew(self, options, table, read, read_first):
        """Each transaction reads what the other writes. Returns the outcomes of the load and of the other."""
        self.sql(f"{table}; CREATE TABLE a (id int)")
        load, other = self.session(), self.session()
        other.sql("BEGIN ISOLATION LEVEL SERIALIZABLE; SET enable_seqscan = off; SELECT")
        if read_first:
            other.sql(read)
        load.sql(f"""BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE a;
            {self.copy_from_file("t", options, lines(range(20)))}; COMMIT""")
        other.send(f"{'' if read_first else read}; INSERT INTO a VALUES (1); COMMIT;")
        return other.wait(check=False).sqlstate, self.sql("SELECT count(*) FROM a")

    # With more rows an index page would split, and the server's code for that checks for conflicts too.
    def test_write_skew(self):
        for table, read in (("CREATE TABLE t (id int, note text)", "SELECT count(*) FROM t"),
                            (UNIQUE, "SELECT note FROM t WHERE id = 15"),
                            (f"{UNIQUE}; INSERT INTO t VALUES (-1)", "SELECT note FROM t WHERE id = 5")):
            for read_first in (True, False):
                with self.subTest(table=table, read_first=read_first):
                    outcome = self.same_as_stock(
                        lambda options: self.write_skew(options, table, read, read_first))
                    self.assertEqual(outcome, ("40001", "0"))

    def test_load_is_the_one_that_fails(self):
        def scenario(options):
            self.sql(f"{UNIQUE}; CREATE TABLE a (id int)")
            load = self.session()
            load.sql("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE a")
            self.sql("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE t; INSERT INTO a VALUES (1); COMMIT")
            load.send(f"{self.copy_from_file('t', options, lines(range(2000)))}; COMMIT;")
            return load.wait(check=False).sqlstate, load.sql("SELECT count(*) FROM t")

        self.assertEqual(self.same_as_stock(scenario), ("40001", "0"))
