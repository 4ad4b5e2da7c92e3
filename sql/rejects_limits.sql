-- The notices and limit of on_error reject, FREEZE, and the cost in transaction ids.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

CREATE TABLE parent AS SELECT 1 AS id;
ALTER TABLE parent ADD PRIMARY KEY (id);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE UNLOGGED TABLE t (id positive PRIMARY KEY, p int REFERENCES parent, s text CHECK (s <> 'no'));

-- Twelve rejects, of kinds that are found at different times.
CALL write_rows($$SELECT CASE i % 100 WHEN 10 THEN '1' WHEN 30 THEN 'x' ELSE i::text END,
                         CASE i % 100 WHEN 20 THEN 2 ELSE 1 END, CASE i % 100 WHEN 40 THEN 'no' END
                  FROM generate_series(1, 300) i$$);
COPY t FROM :input (on_error reject, reject_limit 12, parallel 3);
\echo :ROW_COUNT
TRUNCATE t;
COPY t FROM :input (:keep, reject_limit 11, parallel 3);
COPY t FROM :input (:keep, reject_limit 0, parallel 3);
SELECT (SELECT count(*) FROM t) AS loaded, (SELECT count(*) FROM bad) AS rejected;

-- The error is the same for any workers and chunk size.
CREATE FUNCTION failure(workers int, chunk_size text, most int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('parallel_copy.chunk_size', chunk_size, true);
    RETURN (SELECT summary FROM outcome(format(
        'COPY t FROM :input (on_error reject, reject_table bad, reject_limit %s, parallel %s)', most, workers),
        false, NULL));
END $$;
SELECT most, count(DISTINCT f) AS errors, min(substring(f FROM 'COPY t, line \d+')) AS place
FROM unnest('{1,2,3,7}'::int[]) most, unnest('{0,1,4}'::int[]) workers, unnest('{1B,300B,1MB}'::text[]) size,
     failure(workers, size, most) f
GROUP BY most ORDER BY most;

-- A notice shortens a long message, between characters.
CALL write_rows($$SELECT repeat('é', 200), 1, 'a'$$);
COPY t FROM :input (on_error reject, parallel 2);

-- With every row bad, a load takes one transaction id.
CREATE FUNCTION ids_used(statement text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    first xid8 := pg_current_xact_id();
BEGIN
    PERFORM run_copy(statement, false);
    -- The subtransaction gets the next id.
    BEGIN
        INSERT INTO audit DEFAULT VALUES;
        RETURN (SELECT max(xmin::text::bigint) FROM audit) - first::text::bigint;
    EXCEPTION WHEN division_by_zero THEN
    END;
END $$;
CREATE TABLE logged (LIKE t INCLUDING ALL, FOREIGN KEY (p) REFERENCES parent);
INSERT INTO t VALUES (1);
INSERT INTO logged VALUES (1);
CALL write_rows($$SELECT (ARRAY['x', '-1', '1', i::text, i::text])[i % 5 + 1], CASE i % 5 WHEN 3 THEN i ELSE 1 END,
                         CASE i % 5 WHEN 4 THEN 'no' END FROM generate_series(1, 2000) i$$);
-- Autovacuum may take a few.
SELECT ids_used(format('COPY %s FROM :input (%s, parallel 2)', name, :'keep')) < 20 AS few
FROM unnest('{t,logged}'::text[]) name;
SELECT sqlstate, count(*) FROM bad GROUP BY 1 ORDER BY 1;

-- FREEZE: rows that are taken back or replaced must not stay visible, in the table or through its map.
CREATE EXTENSION pg_visibility;
CREATE UNLOGGED TABLE frozen (id int PRIMARY KEY, n int);
CALL write_rows('SELECT i % 1000, i FROM generate_series(1, 1500) i');
CREATE VIEW frozen_state AS SELECT count(*), sum(n), bt_index_check('frozen_pkey', true)::text,
    (SELECT count(*) FROM pg_check_frozen('frozen')) + (SELECT count(*) FROM pg_check_visible('frozen')) AS wrong
    FROM frozen;
BEGIN;
TRUNCATE frozen;
COPY frozen FROM :input (FREEZE, :keep, parallel 2);
COMMIT;
TABLE frozen_state;
BEGIN;
TRUNCATE frozen;
COPY frozen FROM :input (FREEZE, on_conflict update, parallel 2);
COMMIT;
TABLE frozen_state;
COPY frozen FROM :input (FREEZE, :keep, parallel 2);
