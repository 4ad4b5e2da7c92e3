-- Files, programs and the client.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TABLE t (n int, by_worker boolean DEFAULT in_worker());
CALL write_rows('SELECT generate_series(1, 5000)');
COPY t (n) FROM :input (parallel 2);
COPY t (n) FROM PROGRAM 'seq 5000' (parallel 2);
\copy t (n) FROM PROGRAM 'seq 5000' (parallel 2)
COPY t (n) FROM STDIN (parallel 2);
1
2
\.
COPY t (n) FROM STDIN (parallel 2);
\.
SELECT by_worker, count(*), sum(n) FROM t GROUP BY 1;

-- Two loads in one query string.
TRUNCATE t;
COPY t (n) FROM STDIN (parallel 2) \; COPY t (n) FROM STDIN (parallel 2);
1
\.
2
\.
TABLE t;

-- After a bad row, the rest of the client's data is discarded.
\copy t (n) FROM PROGRAM 'seq 100; echo bad; seq 100000' (parallel 2)
SELECT count(*) FROM t;

ALTER TABLE t DROP by_worker;
CALL compare($$COPY t FROM 'no such file' (parallel 2)$$);
CALL compare($$COPY t FROM '.' (parallel 2)$$);
CALL compare($$COPY t FROM PROGRAM 'true' (parallel 2)$$);
CALL compare($$COPY t FROM PROGRAM 'seq 1000; exit 3' (parallel 2)$$);
CALL compare($$COPY t FROM PROGRAM 'echo bad; exit 3' (parallel 2)$$);
-- A pause in the middle of a row.
CALL compare($$COPY t FROM PROGRAM 'printf "1\n2"; sleep 0.1; echo 3' (parallel 2)$$, probe => 'TABLE t');
-- A program that never ends by itself.
CALL compare($$COPY t FROM PROGRAM 'printf "1\n\\\\.\n"; exec yes 2' (parallel 2)$$);
CALL compare($$COPY t FROM PROGRAM 'exec yes bad' (parallel 2)$$);

-- A timeout ends the load and leaves nothing.
\set VERBOSITY terse
SET LOCAL statement_timeout = '100ms' \; COPY t FROM PROGRAM 'exec yes 1' (parallel 2);
SELECT count(*) FROM t;
