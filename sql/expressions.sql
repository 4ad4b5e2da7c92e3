-- WHERE, defaults, checks and generated columns: in workers if safe, else serial with the reason.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE FUNCTION safe(int) RETURNS int LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS 'BEGIN RETURN $1; END';
CREATE FUNCTION unsafe(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1; END';
CREATE FUNCTION restricted(int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS 'BEGIN RETURN $1; END';
CREATE FUNCTION rows_so_far() RETURNS bigint LANGUAGE plpgsql VOLATILE PARALLEL SAFE
    AS 'BEGIN RETURN (SELECT count(*) FROM t); END';
CREATE TABLE t (n int, dropped int, d int DEFAULT safe(7), g int GENERATED ALWAYS AS (safe(n) * 2) STORED,
                CONSTRAINT positive CHECK (safe(n) > 0), CONSTRAINT small CHECK (g < 2000));
ALTER TABLE t DROP dropped;
\set load 'COPY t (n) FROM :input (parallel 2)'

CALL compare(:'load', E'1\n\\N\n', probe => 'TABLE t');
CALL compare(:'load', E'1\n0\n');
CALL compare(:'load', E'1\n1000\n');
CALL compare('COPY t (n, g) FROM :input (parallel 2)');
CALL write_rows('SELECT generate_series(1, 500)');
CALL compare(:'load' || ' WHERE safe(n) % 5 = 0 AND d = 7');
CALL compare(:'load' || ' WHERE false');
CALL compare(:'load' || ' WHERE nullif(n, 3) > 0');
CALL compare(:'load' || ' WHERE random() < 2');
-- Not every minor release can run these itself.
TRUNCATE t;
COPY t (n) FROM :input (parallel 2) WHERE NOT (n > 100);
COPY t (n) FROM :input (parallel 0) WHERE NOT (n = ANY ('{1,2}') OR n >= 13);
SELECT count(*) FROM t;
CALL compare(:'load' || ' WHERE 1 / (n - 400) < 5');
CALL compare(:'load' || ' WHERE n IN (SELECT 1)');
CALL compare(:'load' || ' WHERE n');
CALL compare(:'load' || ' WHERE g > 0', shown => 'nothing');

-- A STABLE function sees none of the new rows, and all that the transaction did before.
CREATE FUNCTION rows_before() RETURNS bigint LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS 'BEGIN RETURN (SELECT count(*) FROM t); END';
ALTER TABLE t ALTER d SET DEFAULT rows_before();
BEGIN;
TRUNCATE t;
INSERT INTO t VALUES (1, 0);
COPY t (n) FROM :input (parallel 2);
SELECT min(d), max(d) FROM t WHERE n > 1;
ROLLBACK;

-- An unsafe default does not matter while the input has the column.
ALTER TABLE t ALTER d SET DEFAULT restricted(1);
CALL compare('COPY t (n, d) FROM :input (parallel 2)', E'1\t1\n');

SET parallel_copy.on_fallback = notice;
CALL write_rows('SELECT generate_series(1, 500)');
CALL compare(:'load');
ALTER TABLE t ALTER d SET DEFAULT rows_so_far();
CALL compare(:'load', probe => 'SELECT max(d) FROM t');
ALTER TABLE t ALTER d SET DEFAULT txid_current() * 0;
CALL compare(:'load');
ALTER TABLE t ALTER d DROP DEFAULT;
CALL compare(:'load' || ' WHERE unsafe(n) > 100');
CALL compare(:'load' || ' WHERE rows_so_far() < 10');
ALTER TABLE t ADD CONSTRAINT risky CHECK (unsafe(n) > 0);
CALL compare(:'load');
ALTER TABLE t DROP CONSTRAINT risky, ADD h int GENERATED ALWAYS AS (unsafe(n)) STORED;
CALL compare(:'load');

-- The hint's remedy works.
ALTER FUNCTION unsafe(integer) PARALLEL SAFE;
SET parallel_copy.on_fallback = error;
CALL compare(:'load');

-- From 18 a generated column may be virtual, and still has its constraints.
DROP TABLE t;
SELECT CASE WHEN :'since_18' THEN 'VIRTUAL' ELSE 'STORED' END AS kind \gset
CREATE TABLE t (n int, v int GENERATED ALWAYS AS (nullif(n, 0) * 2) :kind NOT NULL CHECK (v < 10));
CALL compare(:'load', E'1\n2\n', probe => 'TABLE t');
CALL compare(:'load', E'1\n0\n', shown => 'code');
CALL compare(:'load', E'1\n5\n', shown => 'code');

-- A check cannot change the array that was generated.
DROP TABLE t;
CREATE TABLE t (a int[], g int[] GENERATED ALWAYS AS (a || 1) STORED, CHECK (cardinality(g || 9) > 0));
CALL compare('COPY t FROM :input (parallel 2)', E'{0}\n{1}\n{2}\n', probe => 'TABLE t');
