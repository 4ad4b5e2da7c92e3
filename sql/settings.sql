-- The settings.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SELECT name, boot_val, unit, min_val, max_val, enumvals, context
FROM pg_settings WHERE name LIKE 'parallel\_copy.%' ORDER BY name;
\set VERBOSITY sqlstate
SET parallel_copy.default_workers = -1;
SET parallel_copy.default_workers = 1025;
SET parallel_copy.chunk_size = 0;
SET parallel_copy.min_input_size = -1;
SET parallel_copy.on_fallback = loud;
SET parallel_copy.kernel = mmx;
SET parallel_copy.absent = 1;
\set VERBOSITY default

SET :force_setting = off;
CREATE TABLE t (n int, by_worker boolean DEFAULT in_worker());
CREATE FUNCTION take_rows(OUT rows bigint, OUT by_workers bigint) LANGUAGE sql AS $$
    WITH taken AS (DELETE FROM t RETURNING *) SELECT count(*), count(*) FILTER (WHERE by_worker) FROM taken
$$;
CALL write_rows('SELECT generate_series(1, 1000)');

-- default_workers applies where the statement names none.
COPY t (n) FROM :input;
SELECT * FROM take_rows();
SET parallel_copy.default_workers = 2;
COPY t (n) FROM :input;
COPY t (n) FROM :input WITH CSV;
SELECT * FROM take_rows();
COPY t (n) FROM :input (parallel 0);
SELECT * FROM take_rows();
RESET parallel_copy.default_workers;

-- Small input starts no workers, whatever its source, and that is no fallback.
SET parallel_copy.min_input_size = '4kB';
COPY t (n) FROM :input (parallel 2);
COPY t (n) FROM PROGRAM 'seq 1000' (parallel 2);
COPY t (n) FROM STDIN (parallel 2);
1
\.
SELECT * FROM take_rows();
SET parallel_copy.min_input_size = '3kB';
COPY t (n) FROM :input (parallel 2);
COPY t (n) FROM PROGRAM 'seq 1000' (parallel 2);
SELECT * FROM take_rows();

-- Forced parallelism sends every load to a worker, whatever its size.
RESET parallel_copy.min_input_size;
SET :force_setting = on;
COPY t (n) FROM :input;
SET :force_setting = off;
SELECT * FROM take_rows();
SET parallel_copy.min_input_size = 0;

-- on_fallback, when no worker can be had.
SET max_parallel_workers = 0;
COPY t (n) FROM :input (parallel 2);
SET parallel_copy.on_fallback = notice;
COPY t (n) FROM :input (parallel 2);
SET parallel_copy.on_fallback = silent;
COPY t (n) FROM :input (parallel 2);
-- A statement without the option gets no notice.
SET parallel_copy.on_fallback = notice;
SET parallel_copy.default_workers = 2;
COPY t (n) FROM :input;
SELECT * FROM take_rows();
RESET parallel_copy.default_workers;
SET parallel_copy.on_fallback = error;

-- Fewer workers than asked for are no fallback.
SET max_parallel_workers = 1;
COPY t (n) FROM :input (parallel 8);
SELECT * FROM take_rows();
RESET max_parallel_workers;

-- Neither the chunk size nor the kernel changes the rows.
DROP TABLE t;
CREATE TABLE t (n int, s text);
CALL write_rows($$SELECT i, repeat(E'a,"\n', i % 40) FROM generate_series(1, 300) i$$, 'FORMAT csv');
SET parallel_copy.chunk_size = '1B';
CALL compare('COPY t FROM :input (FORMAT csv, parallel 3)');
SET parallel_copy.chunk_size = '64MB';
CALL compare('COPY t FROM :input (FORMAT csv, parallel 3)');
SET parallel_copy.chunk_size = '100B';
SET parallel_copy.kernel = scalar;
CALL compare('COPY t FROM :input (FORMAT csv, parallel 3)');
