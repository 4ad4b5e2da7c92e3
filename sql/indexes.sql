-- Every index method finds the rows that a scan of the table finds.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE EXTENSION bloom;
CREATE EXTENSION pg_trgm;
SET parallel_copy.chunk_size = '8kB';
CREATE TABLE t (n int, s text, p point, a int[], j jsonb, v tsvector);
CALL write_rows($$SELECT nullif(i * 7919 % 4000, 5), md5(i::text), point(i % 97, i % 89), ARRAY[i % 10, i],
                         jsonb_build_object('k', i % 20), ('w' || i % 30 || ' all')::tsvector
                  FROM generate_series(1, 4000) i$$);

-- Loads the empty table, then loads it again, and searches through the index.
CREATE PROCEDURE check_index(definition text, condition text) LANGUAGE plpgsql AS $$
DECLARE
    search text := 'SELECT count(*) FROM t WHERE ' || condition;
    plan text;
    by_index bigint;
    by_scan bigint;
BEGIN
    TRUNCATE t;
    EXECUTE 'CREATE INDEX tested ON t USING ' || definition;
    COMMIT;
    PERFORM run_copy('COPY t FROM :input (parallel 3)', false);
    PERFORM run_copy('COPY t FROM :input (parallel 2)', false);
    IF definition LIKE 'btree%' THEN
        PERFORM bt_index_parent_check('tested', true, true);
    ELSIF definition LIKE 'gin%' AND to_regproc('gin_index_check') IS NOT NULL THEN
        PERFORM gin_index_check('tested');
    END IF;

    SET LOCAL enable_seqscan = off;
    EXECUTE 'EXPLAIN (FORMAT json) ' || search INTO plan;
    ASSERT plan LIKE '%"tested"%', plan;
    EXECUTE search INTO by_index;
    DROP INDEX tested;
    EXECUTE search INTO by_scan;
    RAISE INFO '% of % rows', by_index, by_scan;
END $$;

CALL check_index('btree (n)', 'n < 100');
CALL check_index('btree (n DESC NULLS LAST) INCLUDE (s)', 'n IS NULL');
CALL check_index('btree ((n % 3), s text_pattern_ops)', 'n % 3 = 1');
CALL check_index('btree (upper(s)) WHERE n > 2000', $$upper(s) < '8' AND n > 2000$$);
CALL check_index('btree (a) WITH (deduplicate_items = off, fillfactor = 50)', $$a < '{3}'$$);
CALL check_index('hash ((n % 500))', 'n % 500 = 7');
CALL check_index('gist (p)', $$p <@ box '(0,0),(30,30)'$$);
CALL check_index('spgist (p)', $$p <@ box '(0,0),(30,30)'$$);
CALL check_index('spgist (s)', $$s ^@ 'a'$$);
CALL check_index('brin (n) WITH (pages_per_range = 2)', 'n < 100');
CALL check_index('bloom (n, s)', 'n = 77');
CALL check_index('gin (a) WITH (fastupdate = on, gin_pending_list_limit = 64)', $$a @> '{3}'$$);
CALL check_index('gin (a) WITH (fastupdate = off)', $$a @> '{3}'$$);
CALL check_index('gin (j jsonb_path_ops, v)', $$j @> '{"k": 4}' AND v @@ 'w4'$$);
CALL check_index('gin (left(s, 8) gin_trgm_ops)', $$left(s, 8) LIKE '%abc%'$$);
CALL check_index('gist (left(s, 4) gist_trgm_ops)', $$left(s, 4) LIKE 'ab%'$$);

-- The leader fills an index that workers may not compute, and that is no fallback.
CREATE FUNCTION unsafe(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    ASSERT NOT test.in_worker();
    RETURN $1;
END $$;
CALL check_index('btree (unsafe(n))', 'unsafe(n) < 100');

-- Errors of an index.
TRUNCATE t;
CREATE INDEX ON t ((100 / n));
CREATE INDEX ON t (s);
CALL compare('COPY t (n) FROM :input (parallel 2)', E'1\n0\n2\n');
CALL compare('COPY t (s) FROM :input (parallel 2)', E'a\n' || noise(1, 3000) || E'\n');
CALL compare('COPY t (s) FROM :input (parallel 2)', E'a\n' || noise(1, 9000) || E'\n');

-- GIN entries that are large, and too large.
DROP TABLE t;
CREATE TABLE t (a text[]);
CREATE INDEX ON t USING gin (a) WITH (fastupdate = off);
CALL compare('COPY t FROM :input (parallel 2)', format(E'{a}\n{a,%s}\n', noise(1, 2000)),
             before => 'SET enable_seqscan = off', probe => 'SELECT count(*) FROM t WHERE a @> ARRAY[noise(1, 2000)]');
CALL compare('COPY t FROM :input (parallel 2)', format(E'{a}\n{a,%s}\n', noise(1, 3000)), shown => 'code');
DROP TABLE t;

-- An index refuses a row before the next is found to be bad. With such a default, stock COPY quotes the row.
CREATE TABLE t (n int, r float8 DEFAULT random());
CREATE INDEX ON t ((6 / n));
CALL compare('COPY t (n) FROM :input (parallel 2)', E'1\n0\nx\n');
DROP TABLE t;

-- A method that we do not know is left to the leader.
CREATE ACCESS METHOD other_gist TYPE INDEX HANDLER gisthandler;
CREATE OPERATOR CLASS other_ops DEFAULT FOR TYPE box USING other_gist
    AS OPERATOR 3 &&, FUNCTION 1 gist_box_consistent, FUNCTION 2 gist_box_union, FUNCTION 5 gist_box_penalty,
       FUNCTION 6 gist_box_picksplit, FUNCTION 7 gist_box_same;
CREATE TABLE t (n int);
CREATE INDEX ON t USING other_gist (box(point(n, n)));
INSERT INTO t VALUES (0);
SELECT runs_in, reason FROM parallel_copy.explain('t') WHERE kind = 'index';
CALL compare('COPY t FROM :input (parallel 2)', E'1\n2\n1\n',
             probe => $$SELECT count(*) FROM t WHERE box(point(n, n)) && '1,1,1,1'$$);
DROP TABLE t;
DROP OPERATOR FAMILY other_ops USING other_gist;
DROP ACCESS METHOD other_gist;

-- The indexes of new partitions are built after the load.
BEGIN;
CREATE TABLE t (n int) PARTITION BY LIST (n);
CREATE TABLE one PARTITION OF t FOR VALUES IN (1);
CREATE TABLE rest PARTITION OF t DEFAULT;
CREATE INDEX ON t USING hash (n);
SELECT DISTINCT reason FROM parallel_copy.explain('t') WHERE kind = 'index';
COPY t FROM :input (parallel 2);
COMMIT;
SELECT (SELECT count(*) FROM t WHERE n = 1) AS ones, (SELECT count(*) FROM t WHERE n = 2) AS twos;

-- The leader fills the indexes of a table that workers cannot load.
SET parallel_copy.on_fallback = silent;
CREATE TABLE own (n int CHECK (txid_current() > 0));
CREATE UNIQUE INDEX ON own (n);
COPY own FROM :input (parallel 2, blank_lines skip);
COPY own FROM :input (parallel 2, skip_lines 1);
SELECT count(*) FROM own WHERE n = 1;
