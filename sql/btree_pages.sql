-- B-trees are sound, and no larger than after stock COPY, when workers split their leaves and share them by key.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '64kB';
SET maintenance_work_mem = '1MB';

-- "key" is an expression of i, which goes up to "rows". The table has the keys "old" before the load.
CREATE PROCEDURE check_pages(definition text, key text, rows int = 40000, old text = 'SELECT NULL::int WHERE false',
                             workers int = 3)
LANGUAGE plpgsql AS $$
DECLARE
    stock boolean;
    sizes bigint[];
BEGIN
    CALL write_rows(format('SELECT %s, i FROM generate_series(1, %s) i', key, rows));
    FOREACH stock IN ARRAY ARRAY[true, false] LOOP
        EXECUTE format('CREATE TABLE t AS SELECT %s AS k, i FROM (%s) old (i)', key, old);
        EXECUTE 'CREATE ' || replace(definition, 'INDEX', 'INDEX tested ON t');
        PERFORM run_copy(format('COPY t FROM :input (parallel %s)', workers), stock);
        PERFORM bt_index_parent_check('tested', true, true);
        sizes := sizes || pg_relation_size('tested');
        DROP TABLE t;
    END LOOP;
    RAISE INFO '%', CASE WHEN sizes[2] <= 1.1 * sizes[1] THEN 'compact' ELSE format('too large: %s', sizes) END;
END $$;

-- Distinct keys, in and out of order.
CALL check_pages('UNIQUE INDEX (k)', 'i');
CALL check_pages('UNIQUE INDEX (k DESC) INCLUDE (i)', 'i * 7919 % 40009');
CALL check_pages('INDEX (k) WITH (fillfactor = 100)', 'md5(i::text)');
CALL check_pages('INDEX (k) WITH (fillfactor = 10)', 'i', 10000);
CALL check_pages('INDEX (k, i)', 'i % 7');
-- Equal keys, which share entries if their type and the index allow it.
CALL check_pages('INDEX (k)', '1', 200000);
CALL check_pages('INDEX (k)', 'i % 5', 200000);
CALL check_pages('INDEX (k)', 'md5((i % 3000)::text)');
CALL check_pages('INDEX (k)', 'md5((i % 30)::text)');
CALL check_pages('INDEX (k) WITH (deduplicate_items = off)', 'i % 50');
CALL check_pages('INDEX (k)', 'round(i % 50, i % 3)');
CALL check_pages('UNIQUE INDEX (k)', 'CASE WHEN i % 10 = 0 THEN i END', 100000);
-- Pages are added in steps, though the keys to come may need fewer than those before.
CALL check_pages('INDEX (k)', 'i', 300000);
CALL check_pages('INDEX (k)', 'least(i, 40000)', 150000);
-- Keys up to the largest, so that a page must keep room for its high key.
CALL check_pages('INDEX (k)', 'noise(i, 2690)', 600);
CALL check_pages('INDEX (k)', 'noise(i % 20, 2690)', 600);
CALL check_pages('INDEX (k)', 'noise(i % 900, CASE WHEN i % 9 = 0 THEN i % 900 * 3 ELSE 20 END)', 9000);
CALL check_pages('INDEX (k)', 'noise(i / 1200, 690)', 8000);
CALL check_pages('INDEX (k)', 'noise(i % 7, 1300)', 2000);
-- Old keys: few among the new, all after them, all before them, and the same ones.
CALL check_pages('INDEX (k)', 'i * 7919 % 40009', old => 'SELECT generate_series(1, 30)');
CALL check_pages('UNIQUE INDEX (k)', 'i', 100000, 'SELECT generate_series(200001, 200300)');
CALL check_pages('UNIQUE INDEX (k)', 'i', old => 'SELECT generate_series(-1000, 0)');
CALL check_pages('INDEX (k)', 'i % 20', 100000, 'SELECT generate_series(1, 9000)');

-- Large enough for ranges of their own, and in the order that suits stock COPY best.
CALL check_pages('INDEX (k)', 'lpad(i::text, 5) || noise(i % 2, 450)', 6000);

-- A short second round touches every page of the first. Without workers, it always begins at the same row.
SET temp_file_limit = '1GB';
CALL check_pages('INDEX (k)', 'rpad(md5(i::text), 120)', 215000, workers => 0);
RESET temp_file_limit;

-- Pages that were added in vain are free for later keys.
CREATE EXTENSION pgstattuple;
CREATE TABLE t (k text COLLATE "C");
CREATE INDEX tested ON t (k);
CALL write_rows('SELECT rpad(least(i, 15200)::text, 400) FROM generate_series(10001, 16000) i');
COPY t FROM :input (parallel 1);
SELECT deleted_pages > 0 AS has_spare_pages FROM pgstatindex('tested');
INSERT INTO t SELECT rpad(i::text, 400) FROM generate_series(20001, 21000) i;
SELECT deleted_pages, bt_index_parent_check('tested', true, true) FROM pgstatindex('tested');
DROP TABLE t;

-- Wherever the ranges of the keys are cut, the first duplicate in the input is the one reported.
CREATE TABLE t (k int UNIQUE);
CALL write_rows('SELECT i * 7919 % 30011 FROM generate_series(1, 60000) i');
COPY t FROM :input (parallel 3);
