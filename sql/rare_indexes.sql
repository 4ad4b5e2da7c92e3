-- Uncommon indexes and keys.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

-- Text whose order is not that of its bytes, and text whose order happens to be.
CREATE FUNCTION compare_folded(a text, b text) RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN bttextcmp(lower(a), lower(b));
DO $$
DECLARE
    operator text;
BEGIN
    FOREACH operator IN ARRAY ARRAY['<', '=', '>'] LOOP
        EXECUTE format('CREATE FUNCTION %1$I(a text, b text) RETURNS bool LANGUAGE sql IMMUTABLE PARALLEL SAFE
                            RETURN compare_folded(a, b) %1$s 0;
                        CREATE OPERATOR #%1$s (LEFTARG = text, RIGHTARG = text, FUNCTION = %1$I)', operator);
    END LOOP;
END $$;
CREATE OPERATOR CLASS folded_ops FOR TYPE text USING btree
    AS OPERATOR 1 #<, OPERATOR 3 #=, OPERATOR 5 #>, FUNCTION 1 compare_folded(text, text);
CREATE TABLE t (s text);
CREATE UNIQUE INDEX ON t (s folded_ops);
CALL write_rows('SELECT md5(i::text) FROM generate_series(1, 2000) i');
CALL compare('COPY t FROM :input (parallel 2)');
CALL write_rows('SELECT CASE i % 2 WHEN 0 THEN upper(md5(i::text)) ELSE md5(i::text) END FROM generate_series(1, 2000) i');
CALL compare('COPY t FROM :input (parallel 2)');
CALL compare('COPY t FROM :input (parallel 2)', E'b\nC\na\nB\n');
-- Such an order across sorted runs. The bytes mislead from the start, only after many keys, and only as to which run
-- comes first.
SET maintenance_work_mem = '1MB';
CALL write_rows($$SELECT rpad(CASE i % 2 WHEN 0 THEN 'K' ELSE 'k' END || md5(i::text), 200) FROM generate_series(1, 9000) i$$);
CALL compare('COPY t FROM :input (parallel 1)');
CALL write_rows($$SELECT rpad(CASE i % 20 WHEN 0 THEN 'Z' WHEN 1 THEN 'y' ELSE '0' END || md5(i::text), 200)
                  FROM generate_series(1, 9000) i$$);
CALL compare('COPY t FROM :input (parallel 1)');
CALL write_rows($$SELECT rpad(CASE WHEN i < 15000 THEN 'k' || i WHEN i < 24000 THEN 'K' || i ELSE 'K10007' END, 200)
                  FROM generate_series(10001, 24000) i$$);
CALL compare('COPY t FROM :input (parallel 1)', shown => 'code');
RESET maintenance_work_mem;
DROP TABLE t;

-- GIN entries that are large, and too large.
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

-- The leader fills the indexes of a table that workers cannot reach.
SET parallel_copy.on_fallback = silent;
CREATE TEMP TABLE own (n int);
CREATE UNIQUE INDEX ON own (n);
COPY own FROM :input (parallel 2, blank_lines skip);
COPY own FROM :input (parallel 2, skip_lines 1);
SELECT count(*) FROM own WHERE n = 1;
