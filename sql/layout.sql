-- Rows lie in the order of the input, in about the space that stock COPY takes.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '16kB';
CREATE TABLE t (n int PRIMARY KEY, k int, s text) WITH (autovacuum_enabled = off);
CREATE INDEX ON t (k);
CREATE TABLE stock (LIKE t INCLUDING ALL) WITH (autovacuum_enabled = off);
CREATE PROCEDURE load_both() LANGUAGE sql AS $$
    SELECT run_copy('COPY t FROM :input (parallel 4)', false);
    SELECT run_copy('COPY stock FROM :input', true);
$$;
CREATE VIEW sizes AS
SELECT pg_relation_size('t') <= pg_relation_size('stock') * 1.02 AS heap_is_small,
       pg_indexes_size('t') <= pg_indexes_size('stock') * 1.1 AS indexes_are_small;
CREATE VIEW misplaced AS
SELECT count(*) FILTER (WHERE n < previous) AS misplaced
FROM (SELECT n, lag(n) OVER (ORDER BY ctid) AS previous FROM t) r;
CREATE FUNCTION fullest_page(regclass, OUT rows bigint) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT count(*) FROM %s GROUP BY (ctid::text::point)[0] ORDER BY 1 DESC', $1) INTO rows;
END $$;

CALL write_rows($$SELECT i, i * 7919 % 10007, repeat('x', i % 90) FROM generate_series(1, 20000) i$$);
CALL load_both();
SELECT * FROM misplaced, sizes;

-- A second load follows the first. Ours left its indexes as tightly packed as new ones.
REINDEX TABLE stock;
CALL write_rows($$SELECT i, i * 7919 % 10007, repeat('x', 45) FROM generate_series(20001, 30000) i$$);
CALL load_both();
SELECT * FROM misplaced, sizes;

-- Vacuumed space is used again.
DELETE FROM t WHERE n % 2 = 0 OR n BETWEEN 20001 AND 30000;
DELETE FROM stock WHERE n % 2 = 0 OR n BETWEEN 20001 AND 30000;
VACUUM t, stock;
CALL load_both();
SELECT count(*), (SELECT heap_is_small FROM sizes) FROM t;

-- Fillfactor.
TRUNCATE t, stock;
ALTER TABLE t SET (fillfactor = 40);
ALTER TABLE stock SET (fillfactor = 40);
CALL load_both();
SELECT *, fullest_page('t') = fullest_page('stock') AS as_full FROM misplaced, sizes;

-- Tiny chunks leave no gaps, and nor do many small loads.
TRUNCATE t, stock;
SET parallel_copy.chunk_size = '1B';
CALL write_rows($$SELECT i, i, 'x' FROM generate_series(1, 2000) i$$);
CALL load_both();
SELECT * FROM misplaced, sizes;
TRUNCATE t, stock;
DO $$ BEGIN
    FOR i IN 1..5 LOOP
        CALL write_rows(format('SELECT %s, 0, NULL', i));
        CALL load_both();
    END LOOP;
END $$;
SELECT * FROM misplaced, sizes;
