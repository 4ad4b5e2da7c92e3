-- Transactions, savepoints and PL/pgSQL.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TABLE t (n int PRIMARY KEY);
CALL write_rows('SELECT generate_series(1, 1000)');

-- The rows are the transaction's own.
BEGIN;
DECLARE earlier CURSOR FOR SELECT count(*) FROM t;
COPY t FROM :input (parallel 3);
SELECT count(*), count(DISTINCT cmin::text) AS commands, bool_and(xmin = pg_current_xact_id()::xid) AS ours FROM t;
FETCH earlier;
UPDATE t SET n = -n WHERE n <= 10;
COPY t FROM :input (parallel 3) WHERE n <= 10;
SELECT count(*) FROM t;
ROLLBACK;
SELECT count(*) FROM t;

BEGIN;
SAVEPOINT a;
COPY t FROM :input (parallel 3);
ROLLBACK TO a;
COPY t FROM :input (parallel 3) WHERE n > 500;
SAVEPOINT b;
COPY t FROM :input (parallel 3);
ROLLBACK TO b;
COPY t FROM :input (parallel 3) WHERE n <= 100;
RELEASE a;
COMMIT;
SELECT count(*), bt_index_parent_check('t_pkey', true) FROM t;

TRUNCATE t;
BEGIN ISOLATION LEVEL REPEATABLE READ;
COPY t FROM :input (parallel 2) WHERE n <= 500;
SELECT count(*) FROM t;
COMMIT;
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT count(*) FROM t;
COPY t FROM :input (parallel 2) WHERE n > 500;
SELECT count(*) FROM t;
COMMIT;

-- Workers see what the transaction has defined.
BEGIN;
CREATE TYPE mood AS ENUM ('sad', 'happy');
CREATE TABLE fresh (m mood UNIQUE);
COPY fresh FROM STDIN (parallel 2);
happy
\.
TABLE fresh;
COMMIT;
BEGIN;
ALTER TYPE mood ADD VALUE 'new';
COPY fresh FROM STDIN (parallel 2);
new
\.
ROLLBACK;

-- A cached statement runs again and again, and an exception block undoes a failed load.
TRUNCATE t;
CREATE FUNCTION load() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    loaded bigint;
BEGIN
    COPY t FROM PROGRAM 'seq 1000' (parallel 2) WHERE n > 10;
    GET DIAGNOSTICS loaded = ROW_COUNT;
    RETURN loaded;
EXCEPTION WHEN unique_violation THEN
    RETURN SQLERRM;
END $$;
BEGIN;
SELECT load() FROM generate_series(1, 3);
DELETE FROM t;
SELECT load();
COMMIT;
SELECT count(*) FROM t;

-- An SQL function, and a procedure that commits between loads.
TRUNCATE t;
CREATE FUNCTION load_in_sql() RETURNS void LANGUAGE sql AS $$ COPY t FROM PROGRAM 'seq 10' (parallel 2) $$;
SELECT load_in_sql();
DO $$ BEGIN
    COPY t FROM PROGRAM 'seq 11 20' (parallel 2);
    COMMIT;
    COPY t FROM PROGRAM 'seq 21 30' (parallel 2);
    ROLLBACK;
END $$;
SELECT count(*) FROM t;

-- More subtransactions than a backend's cache of them holds.
DO $$ BEGIN
    FOR i IN 101..170 LOOP
        BEGIN
            INSERT INTO t VALUES (i);
        EXCEPTION WHEN OTHERS THEN RAISE;
        END;
    END LOOP;
    RAISE INFO '%', load();
END $$;
