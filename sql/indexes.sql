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
