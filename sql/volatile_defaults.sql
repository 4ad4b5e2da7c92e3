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

-- Times rise with the line, and lie within the statement.
TRUNCATE t;
COPY t (n) FROM :input (parallel 4);
CREATE VIEW steps AS SELECT n, clock, clock - lag(clock) OVER (ORDER BY n) AS step, v > lag(v) OVER (ORDER BY n) AS v_rises
    FROM t;
SELECT min(step) >= '0' AS clock_rises, bool_and(v_rises) OR NOT :'since_18' AS uuid_rises FROM steps;

-- Under a key they are distinct, also from those of the statements around the load.
TRUNCATE t;
ALTER TABLE t ADD PRIMARY KEY (clock);
BEGIN;
INSERT INTO t (n) VALUES (0);
COPY t (n) FROM :input (parallel 4);
INSERT INTO t (n) VALUES (10001);
COMMIT;
SELECT count(*), min(step) > '0' AS clock_rises FROM steps;
TRUNCATE t;
COPY t (n) FROM :input (parallel 4, on_conflict ignore, on_error reject);
SELECT count(*), min(step) > '0' AS clock_rises FROM steps;
DROP VIEW steps;
DROP TABLE t;

CREATE TABLE t (n int, at timestamp DEFAULT (clock_timestamp() AT TIME ZONE 'UTC')) PARTITION BY HASH (n);
CREATE TABLE whole PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE UNIQUE INDEX ON whole ((at + '1 day'));
COPY t (n) FROM :input (parallel 4);
SELECT count(DISTINCT at) FROM t;
DROP TABLE t;

-- A seed gives stock's values.
CREATE TABLE t (n int, r float8 DEFAULT random(), s text DEFAULT md5(random()::text));
CALL compare('COPY t (n) FROM :input (parallel 4) WHERE n % 3 > 0', before => 'SELECT setseed(0.25)');
DROP TABLE t;

-- Where the leader cannot draw the times, it loads alone.
SET parallel_copy.on_fallback = notice;
CREATE TABLE t (n int, at timestamptz DEFAULT coalesce(clock_timestamp(), now()), said text DEFAULT timeofday());
COPY t (n, said) FROM PROGRAM 'echo 1,x' (FORMAT csv, parallel 2);
COPY t (n, at) FROM PROGRAM 'echo 1,now' (FORMAT csv, parallel 2);
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS 'BEGIN NEW.at := clock_timestamp(); RETURN NEW; END';
CREATE TRIGGER stamp BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp();
COPY t FROM PROGRAM 'echo 1,now,x' (FORMAT csv, parallel 2);

-- So it does for a random() that it cannot draw, once there is a seed.
DROP TABLE t;
CREATE TABLE t (n int);
CALL compare('COPY t FROM :input (parallel 2) WHERE random() < 0.5', before => 'SELECT setseed(0.25)', shown => 'nothing');
\connect
\i :root/sql/prelude.psql
CREATE TABLE t (n int);
COPY t FROM :input (parallel 2) WHERE random() < 0.5;
SET parallel_copy.on_fallback = notice;
CALL compare('COPY t FROM :input (parallel 2) WHERE random() < 0.5', before => 'SET seed = 0.25', shown => 'nothing');
