-- FREEZE.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE EXTENSION pg_visibility;
CREATE TABLE t (n int PRIMARY KEY, s text);
CREATE FUNCTION is_frozen(regclass) RETURNS boolean LANGUAGE sql AS $$
    SELECT bool_and(all_visible AND all_frozen AND pd_all_visible)
           AND NOT EXISTS (SELECT FROM pg_check_frozen($1)) AND NOT EXISTS (SELECT FROM pg_check_visible($1))
    FROM pg_visibility($1) WHERE blkno IN (SELECT (ctid::text::point)[0] FROM t)
$$;
CALL write_rows('SELECT i, noise(i, CASE WHEN i % 500 = 0 THEN 9000 ELSE 20 END) FROM generate_series(1, 3000) i');

BEGIN;
TRUNCATE t;
COPY t FROM :input (FREEZE, parallel 3);
COMMIT;
SELECT count(*), is_frozen('t'), bt_index_check('t_pkey', true) FROM t;
SELECT count(*) FROM verify_heapam('t', check_toast => true);

-- Twice into a new table.
DROP TABLE t;
BEGIN;
CREATE TABLE t (n int, s text);
COPY t FROM :input (FREEZE, parallel 3);
COPY t FROM :input (FREEZE, parallel 2);
COMMIT;
SELECT count(*), is_frozen('t') FROM t;

-- A page that also holds an ordinary row is not frozen.
BEGIN;
TRUNCATE t;
INSERT INTO t VALUES (0);
COPY t FROM :input (FREEZE, parallel 3);
COMMIT;
SELECT all_frozen, (SELECT count(*) FROM pg_check_frozen('t')) AS wrong FROM pg_visibility_map('t', 0);

-- An ordinary load clears the marks of the pages that it adds to.
VACUUM (FREEZE) t;
COPY t FROM :input (parallel 3);
SELECT (SELECT count(*) FROM pg_check_frozen('t')) + (SELECT count(*) FROM pg_check_visible('t')) AS wrong;

-- The server's refusals.
COPY t FROM :input (FREEZE, parallel 2);
BEGIN;
TRUNCATE t;
SAVEPOINT s;
COPY t FROM :input (FREEZE, parallel 2);
ROLLBACK;
BEGIN;
DECLARE c CURSOR FOR SELECT 1;
TRUNCATE t;
COPY t FROM :input (FREEZE, parallel 2);
ROLLBACK;
BEGIN;
CREATE TABLE divided (n int, s text) PARTITION BY HASH (n);
COPY divided FROM :input (FREEZE, parallel 2);
ROLLBACK;
