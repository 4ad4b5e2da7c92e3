"""Progress reports and table statistics are those of stock COPY."""

from faults import WORKERS, FaultScenario, rows

COUNTS = """
    SELECT n_tup_ins, n_live_tup, n_dead_tup, n_ins_since_vacuum, n_mod_since_analyze
    FROM pg_stat_all_tables s JOIN pg_class c ON s.relid IN (c.oid, c.reltoastrelid)
    WHERE c.relname ~ '^t(_|$)' ORDER BY c.relname, s.relid = c.oid"""
PLAIN = "CREATE TABLE t (n int PRIMARY KEY, s text); ALTER TABLE t ALTER s SET STORAGE external"
PARTITIONED = """
    CREATE TABLE t (n int, s text) PARTITION BY RANGE (n);
    CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (300);
    CREATE TABLE t_high PARTITION OF t DEFAULT"""


class Progress(FaultScenario):
    def progress(self):
        return self.observer.sql("SELECT pid, relid::regclass, command, type, bytes_processed, bytes_total, "
                                 "tuples_processed, tuples_excluded FROM pg_stat_progress_copy")

    def test_one_row_has_the_totals(self):
        data = rows(40000)
        self.client.start_copy("COPY t FROM STDIN (parallel 3) WHERE n % 4 > 0")
        self.wait_for(f"SELECT count(*) = 3 FROM {WORKERS} AND query LIKE 'COPY t FROM STDIN%'")
        for times in (1, 2):
            self.client.send_data(data)
            self.wait_for(f"SELECT tuples_excluded = {10000 * times} FROM pg_stat_progress_copy")
            self.assertEqual(self.progress(), f"{self.client.pid}|t|COPY FROM|PIPE|{len(data) * times}|0|"
                                              f"{30000 * times}|{10000 * times}")
        self.assertEqual(self.client.end_copy().tag, "COPY 60000")
        self.assert_nothing_left()

    def test_final_report_is_that_of_stock(self):
        self.observer.sql("""
            CREATE FUNCTION show_progress() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                RAISE NOTICE '%', (SELECT jsonb_agg(p) FROM pg_stat_progress_copy p);
                RETURN NULL;
            END $$;
            CREATE TRIGGER show_progress AFTER INSERT ON t EXECUTE FUNCTION show_progress()""")
        skips = self.cluster.version >= 17
        path = self.cluster.write_file("input", b"n\ts\n" + rows(30000) + b"bad\tx\n" * skips)
        options = "header, on_error ignore" if skips else "header"
        for source in (f"'{path}'", f"PROGRAM 'cat {path}'"):
            with self.subTest(source):
                stock, ours = (self.client.execute(f"COPY t FROM {source} ({options}{more}) WHERE n > 7")
                               for more in ("", ", parallel 2"))
                self.assertEqual(stock.tag, "COPY 29993")
                self.assertEqual(ours, stock)


class TableStatistics(FaultScenario):
    def counts_after(self, table, script, options):
        """Runs the statements in a connection of their own, whose end publishes all that it has counted."""
        self.observer.sql(f"DROP TABLE t; {table}")
        source = self.file(rows(1000) + rows(5, first=1001, width=10000))
        client = self.connect()
        copy = f"COPY t FROM {source} (format text{options})"
        results = []
        for statement in script.replace("COPY", copy).split("; "):
            results.append(client.sql(statement))
            # A truncation resets only the counts that are published, which by itself happens once a second.
            client.sql("SELECT pg_stat_force_next_flush()")
        client.close()
        self.wait_for(f"SELECT count(*) = 0 FROM pg_stat_activity WHERE pid = {client.pid}")
        self.wait_for("SELECT sum(n_tup_ins) > 0 FROM pg_stat_user_tables")
        return results, self.observer.sql(COUNTS)

    def assert_counts_like_stock(self, script):
        for table in (PLAIN, PARTITIONED):
            with self.subTest(partitioned=table is PARTITIONED):
                self.assertEqual(self.counts_after(table, script, ", parallel 2"),
                                 self.counts_after(table, script, ""))

    def test_commit(self):
        self.assert_counts_like_stock("COPY")

    def test_rollback(self):
        self.assert_counts_like_stock("BEGIN; COPY; ROLLBACK")

    def test_savepoint(self):
        self.assert_counts_like_stock("BEGIN; SAVEPOINT s; COPY; ROLLBACK TO s; COPY; COMMIT")

    def test_truncate_then_copy(self):
        self.assert_counts_like_stock("COPY; BEGIN; TRUNCATE t; COPY; COMMIT")

    def test_truncate_then_copy_rolled_back(self):
        self.assert_counts_like_stock("COPY; BEGIN; TRUNCATE t; COPY; ROLLBACK")

    def test_within_the_transaction(self):
        self.assert_counts_like_stock(
            "BEGIN; COPY; SELECT relname, n_tup_ins FROM pg_stat_xact_user_tables ORDER BY 1; COMMIT")

    def test_failed_load_leaves_dead_rows(self):
        reply = self.client.copy("COPY t FROM STDIN (parallel 2)", rows(50000) + b"bad\n")
        self.assert_failed(reply, "22P02")
        self.client.close()
        self.wait_for("SELECT n_dead_tup >= 40000 AND n_live_tup = 0 FROM pg_stat_user_tables")
