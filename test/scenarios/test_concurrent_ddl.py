"""A load holds stock COPY's locks until its transaction ends, so commands in other sessions wait for it."""

import re

import indexed_table
from loads import PARALLEL, OpenLoad, SharedServer, lines

TREE = """
    CREATE TABLE t (id int, note text) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10000);
    CREATE TABLE middle PARTITION OF t FOR VALUES FROM (10000) TO (20000) PARTITION BY RANGE (id);
    CREATE TABLE nested PARTITION OF middle FOR VALUES FROM (10000) TO (20000);
    CREATE TABLE high PARTITION OF t FOR VALUES FROM (20000) TO (30000);
    ALTER TABLE t ALTER note SET STORAGE EXTERNAL;
    CREATE INDEX ON t (id);"""
# Of the leaves, only low gets a TOAST value, and high gets no rows.
INPUT = f"{lines(range(9000, 11000))}\n1\t{'wide' * 2000}"
TOAST_INDEX = """SELECT indexrelid::regclass FROM pg_index, pg_class c
    WHERE indrelid = reltoastrelid AND c.oid = 'low'::regclass"""


def locks(holder):
    """TOAST tables and their indexes go by the name of their table."""
    return f"""
        SELECT coalesce(owner.relname || ' toast ' || c.relkind::text, c.relname), mode
        FROM pg_locks JOIN pg_class c ON c.oid = relation LEFT JOIN pg_index ON indexrelid = c.oid
            LEFT JOIN pg_class owner ON owner.reltoastrelid = coalesce(indrelid, c.oid)
        WHERE {holder} ORDER BY 1, 2"""


class SmallLockTable(SharedServer):
    settings = {"max_locks_per_transaction": 10, "max_connections": 10}

    def test_stock_loads_a_table_with_too_many_partitions_to_lock(self):
        self.sql("CREATE TABLE t (id int, note text) PARTITION BY LIST (id)")
        for n in range(200):
            self.sql(f"CREATE TABLE t{n} PARTITION OF t FOR VALUES IN ({n})")
            self.addCleanup(self.sql, f"DROP TABLE t{n}")
        result = self.cluster.execute(f"""SET parallel_copy.on_fallback = notice; BEGIN;
            {self.copy_from_file("t", PARALLEL, lines([3, 4]))};
            SELECT count(*) FROM pg_locks WHERE relation::regclass::text ~ '^t[0-9]';
            COMMIT; SELECT id FROM t3 UNION ALL SELECT id FROM t4""")
        self.assertIn("its partitions need too many locks", result.messages)
        self.assertEqual(result.output.split(), ["2", "3", "4"])


class Locks(SharedServer):
    settings = {"max_prepared_transactions": 2}

    def load_uncommitted(self, options=PARALLEL):
        self.sql(TREE)
        load = self.session()
        load.sql(f"BEGIN; {self.copy_from_file('t', options, INPUT)}")
        return load

    def test_locks_after_the_load(self):
        held = self.same_as_stock(
            lambda options: self.sql(locks(f"pid = {self.load_uncommitted(options).pid}")))
        self.assertIn("low toast i|RowExclusiveLock", held)

    def test_locks_of_a_prepared_transaction_survive_a_crash(self):
        def scenario(options):
            self.load_uncommitted(options).sql("PREPARE TRANSACTION 'load'")
            self.sessions.clear()
            self.cluster.restart("immediate")
            type(self).monitor = self.cluster.session()
            return self.sql(f"{locks('pid IS NULL')}; COMMIT PREPARED 'load'; SELECT count(*) FROM t")

        self.assertRegex(self.same_as_stock(scenario), r"(?s)nested\|RowExclusiveLock.*\n2001$")

    def run_behind_load(self, command):
        load = self.load_uncommitted()
        other = self.start(command() if callable(command) else command)
        other.send("SELECT 'done';")
        self.wait_for(f"""SELECT {load.pid} = ANY (pg_blocking_pids(pid)) OR query LIKE '%done%'
            FROM pg_stat_activity WHERE pid = {other.pid}""")
        self.assertEqual(self.sql(f"SELECT pg_blocking_pids({other.pid})"), f"{{{load.pid}}}")
        load.sql("COMMIT")
        result = other.wait(check=False)
        self.assertEqual(self.sql("SELECT count(*), max(length(note)) FROM t"), "2001|8000")
        self.assertEqual(indexed_table.damage(self.monitor, "low"), "")
        return result.sqlstate

    def test_rewrite_of_a_leaf_keeps_the_rows(self):
        self.assertIsNone(self.run_behind_load("CLUSTER nested USING nested_id_idx"))

    def test_new_constraint_on_a_leaf_sees_the_rows(self):
        self.assertEqual(self.run_behind_load("ALTER TABLE low ADD CHECK (id > 1)"), "23514")

    def test_index_built_on_a_leaf_has_the_rows(self):
        self.assertIsNone(self.run_behind_load("CREATE INDEX CONCURRENTLY ON low (length(note))"))

    def test_rebuilt_toast_index_has_the_values(self):
        self.assertIsNone(self.run_behind_load(lambda: f"REINDEX INDEX CONCURRENTLY {self.sql(TOAST_INDEX)}"))

    def test_locked_partition_without_rows_does_not_delay_the_load(self):
        self.sql(TREE)
        self.session().sql("BEGIN; LOCK high")
        copy = self.copy_from_file("t", PARALLEL, INPUT)
        load = self.start(f"SET parallel_copy.on_fallback = notice; {copy}")
        self.assertIn('another transaction has locked "high"', load.wait().messages)
        self.assertEqual(self.sql("SELECT count(*) FROM low"), "1001")

    def test_locked_index_of_a_partition_without_rows_does_not_delay_the_load(self):
        self.sql(TREE)
        self.session().sql("BEGIN; ALTER INDEX high_id_idx SET TABLESPACE pg_default")
        copy = self.copy_from_file("t", PARALLEL, INPUT)
        load = self.start(f"SET parallel_copy.on_fallback = notice; {copy}")
        self.assertIn('another transaction has locked an index of "high"', load.wait().messages)
        self.assertEqual(self.sql("SELECT count(*) FROM low"), "1001")

    def test_command_that_waits_for_a_partition_without_rows_does_not_delay_the_load(self):
        self.sql(TREE)
        reader = self.session()
        reader.sql("BEGIN; TABLE high")
        self.wait_until_blocked(self.start("TRUNCATE high"), by=reader)
        copy = self.copy_from_file("t", PARALLEL, INPUT)
        load = self.start(f"SET parallel_copy.on_fallback = notice; {copy}")
        self.assertIn('another transaction has locked "high"', load.wait().messages)

    def test_locks_of_an_ended_transaction_are_no_obstacle(self):
        """A load that has waited for the table may run before the other locks are released."""
        for command, end in (("LOCK high", "COMMIT"), ("LOCK high", "ROLLBACK"),
                             ("ALTER INDEX high_id_idx SET TABLESPACE pg_default", "COMMIT"),
                             ("REINDEX INDEX {toast_index}", "COMMIT")):
            with self.subTest(command=command, end=end):
                self.reset()
                self.sql(f"{TREE} CREATE FUNCTION linger_with_locks() RETURNS void "
                         "LANGUAGE c AS 'refusing_hook'")
                holder = self.start(f"BEGIN; {command.format(toast_index=self.sql(TOAST_INDEX))};"
                                    f"SELECT linger_with_locks(); {end}")
                self.wait_for(f"SELECT count(*) > 0 FROM pg_locks WHERE pid = {holder.pid} "
                              "AND virtualtransaction LIKE '%/0' AND mode = 'AccessExclusiveLock'")
                load = self.start(self.copy_from_file("t", PARALLEL, INPUT))
                self.wait_for(f"SELECT query ~ '^COPY' AND (state = 'idle' OR wait_event = 'relation') "
                              f"FROM pg_stat_activity WHERE pid = {load.pid}")
                self.sql(f"SELECT pg_cancel_backend({holder.pid})")
                self.assertEqual(load.wait().messages, "")
                self.assertEqual(self.sql("SELECT count(*) FROM t"), "2001")


class DuringLoad(SharedServer):
    def test_concurrent_index_builds(self):
        for command in ("CREATE UNIQUE INDEX CONCURRENTLY ON t (id)", "REINDEX TABLE CONCURRENTLY t"):
            with self.subTest(command):
                self.sql("CREATE TABLE t (id int PRIMARY KEY, note text)")
                first = OpenLoad(self, "t", PARALLEL, lines(range(1000)))
                builder = self.start(command)
                self.wait_until_blocked(builder, by=first.session)
                # The second load begins before the new index takes entries, and the third when it does.
                second = OpenLoad(self, "t", PARALLEL, lines(range(2000, 3000)))
                first.finish(lines(range(1000, 2000)))
                self.wait_until_blocked(builder, by=second.session)
                third = OpenLoad(self, "t", PARALLEL, lines(range(4000, 5000)))
                second.finish(lines(range(3000, 4000)))
                third.finish(lines(range(5000, 6000)))
                builder.wait()
                self.assertEqual(self.sql("SELECT count(*) FROM t"), "6000")
                self.assertEqual(indexed_table.damage(self.monitor), "")
            self.reset()

    def attach(self, options, last_keys):
        self.sql(f"""{TREE}
            CREATE TABLE late (LIKE t); CREATE TABLE audit (id int);
            CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO audit VALUES (new.id); RETURN new; END';
            CREATE TRIGGER audit BEFORE INSERT ON late FOR EACH ROW EXECUTE FUNCTION audit()""")
        load = OpenLoad(self, "t", options, lines(range(1000)))
        self.sql("ALTER TABLE t ATTACH PARTITION late FOR VALUES FROM (30000) TO (40000)")
        result = load.finish(lines(last_keys), check=False)
        counts = self.sql("SELECT count(*) FROM t; SELECT count(*) FROM audit")
        # A worker that starts late sees the partition, and gives that as the reason for refusing the row.
        return result.sqlstate, re.sub(r"\nDETAIL: .*", "", result.messages), counts

    def test_attached_partition_does_not_disturb(self):
        outcome = self.same_as_stock(lambda options: self.attach(options, range(19000, 21000)))
        self.assertEqual(outcome, (None, "", "3000\n0"))

    def test_attached_partition_is_not_seen(self):
        outcome = self.same_as_stock(lambda options: self.attach(options, range(29000, 31000)))
        self.assertEqual(outcome[0], "23514")

    def test_partition_attached_to_a_parent_without_rows_so_far(self):
        self.sql(f"{TREE} ALTER TABLE middle DETACH PARTITION nested")
        load = OpenLoad(self, "t", PARALLEL, lines(range(1000)))
        self.sql("ALTER TABLE middle ATTACH PARTITION nested FOR VALUES FROM (10000) TO (20000)")
        result = load.finish(lines(range(10000, 11000)), check=False)
        # Stock COPY would find the partition, as it reads a parent when its first row arrives. But the
        # leader has neither checked nor locked it.
        self.assertEqual(result.sqlstate, "23514")
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "0")

    def test_detach_waits_and_takes_the_rows_along(self):
        for how in ("", "CONCURRENTLY"):
            def scenario(options):
                self.sql(TREE)
                load = OpenLoad(self, "t", options, lines(range(1000)))
                detach = self.start(f"ALTER TABLE t DETACH PARTITION high {how}")
                self.wait_until_blocked(detach, by=load.session)
                load.finish(lines(range(19000, 21000)))
                detach.wait()
                return self.sql("SELECT count(*) FROM t; SELECT count(*) FROM high")

            with self.subTest(how):
                self.assertEqual(self.same_as_stock(scenario), "2000\n1000")

    def test_partition_being_detached_gets_no_rows(self):
        def scenario(options):
            self.sql(TREE)
            reader = self.session()
            reader.sql("BEGIN; SELECT FROM t")
            detach = self.start("ALTER TABLE t DETACH PARTITION high CONCURRENTLY")
            self.wait_until_blocked(detach, by=reader)
            load = OpenLoad(self, "t", options, lines(range(1000)))
            return load.finish(lines([20000]), check=False).messages

        self.assertIn("no partition of relation", self.same_as_stock(scenario))
