-- The parallel option, and who does the loading.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TABLE t (n int, by_worker boolean DEFAULT in_worker());
CREATE VIEW loaded AS SELECT by_worker, count(*) FROM t GROUP BY 1 ORDER BY 1;
CALL write_rows('SELECT generate_series(1, 1000)');

-- Each of these loads in workers, and the command tag has the count.
\set QUIET off
COPY t (n) FROM :input WITH (parallel 1);
COPY t (n) FROM :input WITH (parallel 4, FORMAT csv);
COPY t (n) FROM :input WITH (PARALLEL '2');
COPY t (n) FROM :input WITH (parallel);
COPY t (n) FROM :input WITH (parallel auto);
COPY t (n) FROM :input WITH (parallel 'AUTO');
\set QUIET on
SET max_parallel_workers = 3;
COPY t (n) FROM :input WITH (parallel 1024);
RESET max_parallel_workers;
TABLE loaded;

-- No workers, and no fallback either.
TRUNCATE t;
COPY t (n) FROM :input WITH (parallel 0);
TABLE loaded;

-- Bad values.
COPY t FROM PROGRAM 'true' (parallel -1);
COPY t FROM PROGRAM 'true' (parallel 1025);
COPY t FROM PROGRAM 'true' (parallel 99999999999);
COPY t FROM PROGRAM 'true' (parallel 1.5);
COPY t FROM PROGRAM 'true' (parallel many);
COPY t FROM PROGRAM 'true' (parallel true);
COPY t FROM PROGRAM 'true' (parallel '');
COPY t FROM PROGRAM 'true' (parallel '2 ');
COPY t FROM PROGRAM 'true' (parallel *);
COPY t FROM PROGRAM 'true' (parallel (a, b));
COPY t FROM PROGRAM 'true' (parallel 1, parallel 2);

-- COPY TO is the server's, which knows no such option.
COPY t TO STDOUT (parallel 2);

-- Other mistakes get the server's errors.
CALL compare('COPY t FROM :input (speed 9, parallel 2)');
CALL compare('COPY t FROM :input (FORMAT xml, parallel 2)');
CALL compare('COPY t FROM :input (FORMAT csv, FORMAT csv, parallel 2)');
CALL compare($$COPY t FROM :input (QUOTE '"', parallel 2)$$, shown => 'code');
CALL compare($$COPY t FROM :input (DELIMITER '', parallel 2)$$);
CALL compare('COPY t (absent) FROM :input (parallel 2)');
CALL compare('COPY t (n, n) FROM :input (parallel 2)');
CALL compare('COPY absent FROM :input (parallel 2)');
