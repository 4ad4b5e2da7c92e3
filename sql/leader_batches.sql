-- Where stock COPY inserts in batches, the leader inserts in the very same ones.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.on_fallback = silent;
SET parallel_copy.chunk_size = '8kB';
CREATE VIEW workers AS
    SELECT count(*) > 0 AS workers_parsed FROM parallel_copy.last_load()
    WHERE process LIKE 'worker%' AND stage = 'parsing rows';
-- Not marked volatile, so stock COPY keeps its batches, and the column shows when they were written.
CREATE FUNCTION rows_written() RETURNS bigint LANGUAGE sql STABLE AS
    $$SELECT sum(pg_stat_get_xact_tuples_inserted(oid)) FROM unnest(current_setting('test.tables')::oid[]) oid$$;
CREATE FUNCTION rows_seen() RETURNS bigint LANGUAGE plpgsql STABLE AS
    $$BEGIN RETURN rows_written() - current_setting('test.before')::bigint; END$$;
CREATE FUNCTION start_counting() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('test.tables', array_agg(oid)::text, true) FROM pg_class
        WHERE relname IN ('t', 'p0', 'p1') AND relnamespace = 'test'::regnamespace;
    PERFORM set_config('test.before', rows_written()::text, true);
    RETURN NULL;
END $$;
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (entry) VALUES (concat_ws(' ', TG_WHEN, NEW, CASE TG_WHEN WHEN 'BEFORE' THEN rows_seen() END));
    RETURN NEW;
END $$;

CREATE TABLE t (n int UNIQUE, x numeric, s name, seen bigint DEFAULT rows_seen());
CREATE TRIGGER start BEFORE INSERT ON t EXECUTE FUNCTION start_counting();
\set load 'COPY t (n, x, s) FROM :input (parallel 2)'
\set batches 'SELECT DISTINCT seen FROM t ORDER BY 1'

-- A batch ends after 1,000 rows, or 64 kB of text.
\set rows 'SELECT i, i, repeat(''a'', CASE WHEN i > 1000 THEN 200 END) FROM generate_series(1, 1700) i'
CALL write_rows(:'rows');
CALL compare(:'load', probe => :'batches');
TABLE workers;
CALL write_rows('SELECT i, i::numeric, repeat(''a'', 63) FROM generate_series(1, 1100) i', 'FORMAT binary');
CALL compare('COPY t (n, x, s) FROM :input (FORMAT binary, parallel 2)', probe => :'batches');

-- A duplicate is found when its batch is written.
CALL compare(:'load', E'1\t1\ta\n1\t1\ta\n2\t1\ta\n');
CALL compare(:'load', E'1\t1\ta\n1\t1\ta\n2\tbad\ta\n');

-- A volatile default or condition sees each row.
CALL write_rows('SELECT i, i, ''a'' FROM generate_series(1, 5) i');
CALL compare(:'load' || ' WHERE random() < 2', probe => :'batches');
ALTER FUNCTION rows_seen VOLATILE;
CALL compare(:'load', probe => :'batches');
ALTER FUNCTION rows_seen STABLE;

-- AFTER triggers fire batch by batch, among more partitions than keep their batches. A row for a partition with a
-- BEFORE trigger ends them all.
DROP TABLE t;
CREATE TABLE t (n int, x numeric, s name, seen bigint DEFAULT rows_seen()) PARTITION BY LIST (x);
CREATE TABLE p0 (seen bigint, s name, x numeric, n int);
ALTER TABLE t ATTACH PARTITION p0 FOR VALUES IN (0);
DO $$
BEGIN
    FOR i IN 1..40 LOOP
        EXECUTE format('CREATE TABLE p%1$s PARTITION OF t FOR VALUES IN (%1$s)', i);
    END LOOP;
END $$;
CREATE TRIGGER start BEFORE INSERT ON t EXECUTE FUNCTION start_counting();
CREATE TRIGGER late AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER early BEFORE INSERT ON p40 FOR EACH ROW EXECUTE FUNCTION note();
CALL write_rows('SELECT i, CASE WHEN i IN (1100, 1101, 1300) THEN 40 ELSE (i - 1) * 7 % 37 END, ''a''
                 FROM generate_series(1, 1500) i');
CALL compare(:'load', probe => :'batches');
TABLE workers;
