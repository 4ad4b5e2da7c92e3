"""Workers split the leaves of a B-tree that others search, fill and vacuum, and that a standby replays."""

import indexed_table
from harness import LONG
from loads import PARALLEL, SharedServer

ROWS = 60000
OLD_KEYS = range(0, 10 * ROWS, 5000)


class SharedBtree(SharedServer):
    settings = {"shared_buffers": "2MB", "maintenance_work_mem": "1MB", "wal_consistency_checking": "btree",
                "wal_keep_size": "2GB"}

    def assert_scans_find_old_keys(self, session):
        scan = "SELECT string_agg(k::text, ',') FROM (SELECT k FROM t WHERE kind = 'old' ORDER BY k {}) keys"
        found = session.sql(f"{scan.format('ASC')}; {scan.format('DESC')}").splitlines()
        self.assertEqual(found, [",".join(map(str, keys)) for keys in (OLD_KEYS, reversed(OLD_KEYS))])

    def test_searches_insertions_and_vacuum(self):
        # The second index needs so many pages that workers add them ahead of need, where VACUUM finds them.
        self.sql(f"""CREATE TABLE t (k int, kind text); CREATE INDEX ON t (k);
            CREATE INDEX ON t (k, kind) WITH (fillfactor = 20);
            INSERT INTO t SELECT generate_series(0, {OLD_KEYS[-1]}, {OLD_KEYS.step}), 'old'""")
        standby = self.start_standby(self.cluster, {"max_standby_streaming_delay": -1})
        readers = [self.session(), standby.session()]
        for reader in readers:
            reader.sql("SET enable_sort = off; SET enable_seqscan = off; SET jit = off")
        load, writer = self.session(), self.session()
        keys = "\n".join(f"{number * 7919 % ROWS // (1 + number % 2) * 10}\tnew" for number in range(ROWS))
        copy = self.copy_from_file("t", PARALLEL, keys)
        done = f"SELECT query LIKE '%done%' FROM pg_stat_activity WHERE pid = {load.pid}"

        # The rows of a load that is rolled back give VACUUM pages to delete, and the next load reuses them.
        endings = ["ROLLBACK", "ROLLBACK", "COMMIT"] * (5 if LONG else 1)
        for ending in endings:
            load.send(f"BEGIN; {copy}; {ending};")
            load.send("SELECT 'done';")
            is_done = False
            while not is_done:
                is_done = self.sql(done) == "t"
                writer.send(f"""
                    INSERT INTO t SELECT random() * {10 * ROWS}, 'brief' FROM generate_series(1, 20);
                    DELETE FROM t WHERE kind = 'brief'; VACUUM (TRUNCATE off, INDEX_CLEANUP on) t;""")
                for reader in readers:
                    self.assert_scans_find_old_keys(reader)
                writer.wait()
            load.wait()
            load.sql("SELECT")

        self.sql("SELECT pg_logical_emit_message(true, 'flush', '')")
        standby.wait_for_replay(self.cluster)
        for reader in readers:
            self.assertEqual(indexed_table.damage(reader), "")
            self.assertEqual(reader.sql("SELECT count(*) FROM t WHERE k >= 0"),
                             str(len(OLD_KEYS) + ROWS * endings.count("COMMIT")))
