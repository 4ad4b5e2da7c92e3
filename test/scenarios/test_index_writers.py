"""Indexes whose own locking does not separate the processes of one transaction."""

from harness import LONG
from loads import PARALLEL, SharedServer

ROWS = 300000 if LONG else 10000


class IndexWriters(SharedServer):
    settings = {"wal_level": "minimal", "max_wal_senders": 0, "wal_skip_threshold": 0}

    def test_gin_entries_bypass_the_pending_list(self):
        self.sql("""CREATE TABLE t (tags int[]);
            CREATE INDEX t_tags ON t USING gin (tags) WITH (gin_pending_list_limit = 64)""")
        tags = "\n".join(f"{{{number},{-1 - number % 10}}}" for number in range(ROWS))
        self.session().sql(f"SET maintenance_work_mem = '1MB'; {self.copy_from_file('t', PARALLEL, tags)}")
        self.assertEqual(self.sql("SELECT gin_clean_pending_list('t_tags')"), "0")
        found = self.session().sql(f"""
            SET enable_seqscan = off; SET jit = off;
            SELECT sum((SELECT count(*) FROM t WHERE tags @> ARRAY[n]))
            FROM generate_series(-10, {ROWS}) n""")
        self.assertEqual(found, str(2 * ROWS))

    def test_only_the_leader_writes_a_gist_index_that_skips_wal(self):
        load = self.session()
        # The predicate tells which process makes an entry.
        load.sql(f"""
            CREATE FUNCTION in_leader(point) RETURNS bool IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql
                AS 'BEGIN RETURN pg_backend_pid() = {load.pid}; END';
            CREATE TABLE t (spot point); CREATE INDEX ON t USING gist (spot) WHERE in_leader(spot);
            SET enable_seqscan = off; SET jit = off""")
        points = [f"({number * 7919 % 1009},{number})" for number in range(ROWS // 2)]
        found = """SELECT count(*) FROM t a
            WHERE (SELECT count(*) FROM t b WHERE b.spot ~= a.spot AND in_leader(b.spot)) = 1"""

        self.assertEqual(load.sql(f"{self.copy_from_file('t', PARALLEL, points[0])}; {found}"), "0")
        copy = self.copy_from_file("t", PARALLEL, "\n".join(points))
        self.assertEqual(load.sql(f"BEGIN; TRUNCATE t; {copy}; COMMIT; {found}"), str(len(points)))

    def test_new_storage_gets_no_wal_from_workers(self):
        # Recovery would replay logged changes over the unlogged ones.
        self.sql("CREATE TABLE t (id int PRIMARY KEY, note text)")
        self.sql("ALTER TABLE t ALTER note SET STORAGE EXTERNAL")
        copy = self.copy_from_file("t", PARALLEL, "\n".join(f"{key}\t{'wide' * 1000}" for key in range(200)))
        position = "SELECT pg_current_wal_insert_lsn()"
        start, end = self.sql(f"BEGIN; TRUNCATE t; {position}; {copy}; {position}; COMMIT").splitlines()
        self.assertLess(int(self.sql(f"SELECT '{end}'::pg_lsn - '{start}'")), 200 * 50 + 3 * 8192)
