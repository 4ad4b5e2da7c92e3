-- parallel_copy.last_load() accounts for the time of every process, and names what limited the load.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\pset format unaligned
SET :force_setting = off;

CREATE VIEW summary AS SELECT stage, limited_by FROM parallel_copy.last_load() WHERE process = 'load';
TABLE summary;

CREATE TABLE t (n int PRIMARY KEY);
CALL write_rows('SELECT generate_series(1, 5000)');
COPY t FROM :input (parallel 2);
SELECT stage FROM summary;
SELECT process, sum(percent) BETWEEN 98 AND 100.01 AS adds_up FROM parallel_copy.last_load() GROUP BY 1 ORDER BY 1;
SELECT DISTINCT left(process, 6) AS process, stage, is_wait FROM parallel_copy.last_load()
WHERE stage IN ('reading input', 'parsing rows', 'writing heap', 'filling indexes')
ORDER BY 1, 2;

COPY t FROM :input (parallel 2);
TABLE summary;

TRUNCATE t;
COPY t FROM PROGRAM 'echo 1; sleep 1; echo 2' (parallel 1);
SELECT is_wait FROM parallel_copy.last_load() WHERE stage = 'waiting for input';
TABLE summary;

CREATE FUNCTION doze() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN NULL; END';
CREATE TRIGGER doze AFTER INSERT ON t EXECUTE FUNCTION doze();
COPY t FROM PROGRAM 'echo 3' (parallel 1);
TABLE summary;
CREATE ROLE regress_loader IN ROLE pg_execute_server_program;
GRANT INSERT ON t TO regress_loader;
SET ROLE regress_loader;
COPY t FROM PROGRAM 'echo 4' (parallel 1);
RESET ROLE;
TABLE summary;
DROP OWNED BY regress_loader;
DROP ROLE regress_loader;
DROP TRIGGER doze ON t;

-- A BEFORE trigger's time is not that of parsing, whoever runs it.
CREATE VIEW longest AS SELECT stage FROM parallel_copy.last_load() WHERE NOT is_wait AND stage <> 'starting and ending'
    ORDER BY milliseconds DESC LIMIT 1;
CREATE FUNCTION toil() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN IF md5(repeat(NEW.n::text, 10000)) IS NOT NULL THEN RETURN NULL; END IF; RETURN NEW; END';
CREATE TRIGGER toil BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION toil();
COPY t FROM :input (parallel 1);
TABLE longest;
CREATE OR REPLACE FUNCTION toil() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS 'BEGIN PERFORM pg_sleep(0.5); RETURN NULL; END';
COPY t FROM PROGRAM 'echo 4' (parallel 1);
TABLE longest;
DROP TRIGGER toil ON t;

TRUNCATE t;
SET parallel_copy.on_fallback = silent;
SET max_parallel_workers = 0;
COPY t FROM :input (parallel 2);
TABLE summary;
RESET max_parallel_workers;

CREATE TABLE scratch (n int) WITH (user_catalog_table);
COPY scratch FROM :input (parallel 2);
TABLE summary;

TRUNCATE t;
RESET parallel_copy.min_input_size;
COPY t FROM :input (parallel 2);
TABLE summary;
TABLE longest;
