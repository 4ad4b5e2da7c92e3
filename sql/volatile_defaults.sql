-- Clocks and random values.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SELECT CASE WHEN :'since_18' THEN 'uuidv7()' ELSE 'gen_random_uuid()' END AS newest_uuid \gset
CREATE TABLE t (n int, r float8 DEFAULT random(), u uuid DEFAULT gen_random_uuid(), v uuid DEFAULT :newest_uuid,
                began timestamptz DEFAULT now(), stated timestamptz DEFAULT statement_timestamp(),
                clock timestamptz DEFAULT clock_timestamp(), today date DEFAULT current_date,
                who name DEFAULT current_user);
CALL write_rows('SELECT generate_series(1, 10000)');

-- No worker repeats another's values, in this load or the next, even after setseed().
BEGIN;
SELECT setseed(0.5);
COPY t (n) FROM :input (parallel 4);
COPY t (n) FROM :input (parallel 4);
SELECT count(DISTINCT r) AS r, count(DISTINCT u) AS u, count(DISTINCT v) AS v, count(DISTINCT stated) AS stated,
       bool_and(began = now() AND today = current_date AND who = current_user) AS ours,
       bool_and(clock BETWEEN stated AND statement_timestamp()) AS in_time
FROM t;

-- Input that names the present means the transaction's start too.
COPY t (n, began) FROM STDIN (parallel 2);
0	now
\.
SELECT began = now() AS ours FROM t WHERE n = 0;
COMMIT;
