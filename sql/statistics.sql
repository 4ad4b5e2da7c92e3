-- Table statistics and progress.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TABLE t (n int, s text) PARTITION BY RANGE (n);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (300) WITH (autovacuum_enabled = off);
CREATE TABLE high PARTITION OF t DEFAULT WITH (autovacuum_enabled = off);
CREATE VIEW counted AS
SELECT relname, n_tup_ins, n_live_tup, n_dead_tup, n_mod_since_analyze, n_ins_since_vacuum,
       pg_stat_get_tuples_inserted((SELECT reltoastrelid FROM pg_class WHERE oid = relid)) AS toast_chunks
FROM pg_stat_user_tables WHERE relname IN ('low', 'high') ORDER BY 1;
CALL write_rows('SELECT i, noise(i, CASE i WHEN 7 THEN 9000 ELSE 9 END) FROM generate_series(1, 1000) i');

BEGIN;
COPY t FROM :input (parallel 3) WHERE n <> 500;
SELECT relname, n_tup_ins FROM pg_stat_xact_user_tables
WHERE schemaname = 'test' AND relname IN ('t', 'low', 'high') ORDER BY 1;
COMMIT;
SELECT pg_stat_force_next_flush();
TABLE counted;

-- Rows that are rolled back count as dead.
BEGIN;
COPY t FROM :input (parallel 3);
ROLLBACK;
SELECT pg_stat_force_next_flush();
TABLE counted;

-- By its end the load has one row of progress, with the totals.
CREATE FUNCTION note_progress() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (entry)
    SELECT concat_ws(' ', relid::regclass, command, type, bytes_processed, bytes_total, tuples_processed,
                     tuples_excluded)
    FROM pg_stat_progress_copy WHERE datname = current_database();
    RETURN NULL;
END $$;
CREATE TRIGGER progress AFTER INSERT ON t EXECUTE FUNCTION note_progress();
CALL compare('COPY t FROM :input (parallel 3) WHERE n > 100', probe => 'SELECT entry FROM audit');
SELECT count(*) FROM pg_stat_progress_copy WHERE datname = current_database();
