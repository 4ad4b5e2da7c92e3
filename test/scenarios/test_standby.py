"""A physical standby ends with the primary's pages, and a synchronous one holds up the commit."""

import indexed_table
from harness import LONG, Scenario
from loads import PARALLEL, PRELOADED, digest, lines

ROWS = 5000 if LONG else 500
# All but hash. When the server squeezes a bucket, the check has it log a page that is pinned but not locked.
# Any concurrent insertion can then change the page, and spoil the record's checksum.
CHECKING = {"wal_consistency_checking": "heap, heap2, btree, gin, gist, sequence, spgist, brin, generic",
            "wal_keep_size": "2GB", "max_wal_size": "4GB"}


class Standby(Scenario):
    def start_pair(self, settings):
        self.primary = self.start_cluster({**PRELOADED, "max_prepared_transactions": 2, **settings},
                                          ["--data-checksums"])
        self.primary.sql("CREATE SCHEMA checks; CREATE EXTENSION amcheck SCHEMA checks;"
                         "CREATE EXTENSION pg_visibility SCHEMA checks")
        self.standby = self.start_standby(self.primary, {"wal_retrieve_retry_interval": "50ms"})

    def copy(self, part, options="", table="t"):
        path = indexed_table.export(self.primary, f"part_{part}",
                                    indexed_table.rows(part * ROWS + 1, (part + 1) * ROWS))
        return f"COPY {table} FROM '{path}' WITH (parallel 3 {options});"

    def wait_for_standby(self):
        # A rollback or a VACUUM does not flush its WAL, but this commit does.
        self.primary.sql("SELECT pg_logical_emit_message(true, 'flush', '')")
        try:
            self.standby.wait_for_replay(self.primary)
        except Exception as error:
            raise AssertionError(self.standby.log()[-2000:]) from error

    def replicate(self, script, rows, table="t"):
        self.primary.sql(script)
        self.wait_for_standby()
        expected = self.primary.sql(digest(table))
        self.assertEqual(expected.split("|")[0], str(rows))
        with self.standby.session() as session:
            self.assertEqual(session.sql(digest(table)), expected)
            if table == "t":
                indexed_table.assert_intact(self, session)

    def test_replay_gives_the_same_pages(self):
        # The standby compares each page that it replays with the primary's, and stops at a difference.
        self.start_pair(CHECKING)

        self.replicate(f"BEGIN; {indexed_table.CREATE} {self.copy(0, ', freeze')} COMMIT", ROWS)
        unfrozen = "SELECT count(*) FROM checks.pg_visibility('t') WHERE NOT (all_frozen AND pd_all_visible)"
        self.assertEqual([self.primary.sql(unfrozen), self.standby.sql(unfrozen)], ["0", "0"])

        # The last page is all-visible at first, and then there is free space to reuse.
        self.replicate(self.copy(1), 2 * ROWS)
        self.replicate(f"DELETE FROM t WHERE id % 2 = 0; VACUUM t; {self.copy(2)}", 2 * ROWS)

        # A snapshot lists only the first 64 subtransactions.
        overflow = "SAVEPOINT s; INSERT INTO other DEFAULT VALUES;" * 70
        self.replicate(f"""
            CREATE TABLE other (); BEGIN; {overflow}
            SAVEPOINT dropped; {self.copy(3)} ROLLBACK TO dropped;
            SAVEPOINT kept; {self.copy(4)} RELEASE kept;
            PREPARE TRANSACTION 'load'""", 2 * ROWS)
        self.replicate("COMMIT PREPARED 'load'", 3 * ROWS)

        self.replicate(f"""
            CREATE TABLE parted ({indexed_table.COLUMNS}, PRIMARY KEY (id)) PARTITION BY HASH (id);
            CREATE TABLE part_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
            CREATE TABLE part_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1)
                WITH (fillfactor = 50);
            {self.copy(0, table='parted')}""", ROWS, "parted")

        refusal = self.standby.execute(self.copy(5), check=False)
        self.assertEqual(refusal.sqlstate, "25006")

    def test_rejects_and_conflicts(self):
        self.start_pair(CHECKING)
        # With an exclusion constraint, workers would store no rows.
        self.primary.sql(f"""{indexed_table.CREATE}
            ALTER TABLE t DROP CONSTRAINT t_code; CREATE INDEX t_code ON t USING hash (code)""")
        rows = indexed_table.export(self.primary, "clean", indexed_table.rows(1, 2 * ROWS)).read_text()

        def copy(count, options):
            first = rows.splitlines(keepends=True)[:count]
            again = (row.replace("\t", f"\t{options} ", 1) + "bad\n" for row in first[4::5])
            path = self.primary.write_file("dirty", "".join([*first, *again]))
            return f"COPY t FROM '{path}' (parallel 3, on_error reject, reject_table bad {options});"

        self.replicate(f"BEGIN; TRUNCATE t; {copy(ROWS // 2, ', freeze')} COMMIT", ROWS // 2)
        self.replicate(copy(ROWS, ", on_conflict ignore"), ROWS)
        self.replicate(copy(2 * ROWS, ", on_conflict update"), 2 * ROWS)
        self.replicate("", 4 * ROWS // 5, "bad")

    def test_explain_does_not_wait_for_a_lock_of_the_primary(self):
        self.start_pair({})
        self.primary.sql("CREATE EXTENSION parallel_copy; CREATE TABLE t (id int) PARTITION BY LIST (id);"
                         "CREATE TABLE other PARTITION OF t DEFAULT")
        with self.primary.session() as holder:
            holder.sql("BEGIN; LOCK other")
            self.wait_for_standby()
            report = self.standby.sql("SET statement_timeout = '4s';"
                                      "SELECT * FROM parallel_copy.explain('t')")
        self.assertIn('another transaction has locked "other"', report)

    def test_commit_waits_for_a_synchronous_standby(self):
        self.start_pair({"synchronous_standby_names": "*", "synchronous_commit": "local"})
        self.primary.sql("CREATE TABLE t (id int, note text)")
        copy = f"COPY t FROM '{self.primary.write_file('input', lines(range(2000)))}' {PARALLEL};"
        load = self.primary.session()
        # After a first load the leader has no hint bits to log, so only the workers write WAL.
        load.sql(f"{copy} SET synchronous_commit = remote_apply")
        self.standby.stop()

        load.send(copy + "SELECT 'done';")
        activity = f"FROM pg_stat_activity WHERE pid = {load.pid}"
        self.primary.wait_until(f"SELECT wait_event = 'SyncRep' OR query LIKE '%done%' {activity}")
        self.assertEqual(self.primary.sql(f"SELECT wait_event {activity}"), "SyncRep")
        self.standby.start()
        load.wait()
        self.assertEqual(self.standby.sql("SELECT count(*) FROM t"), "4000")
