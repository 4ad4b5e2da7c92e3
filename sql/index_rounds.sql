-- Keys that outgrow maintenance_work_mem.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET maintenance_work_mem = '1MB';
SET parallel_copy.chunk_size = '64kB';
CREATE TABLE t (id serial, k int UNIQUE, s text, a int[]);
CREATE INDEX ON t (s);
CREATE INDEX ON t USING gin (a) WITH (fastupdate = off);
CREATE TABLE source AS
SELECT i, i * 7919 % 40009 AS k, repeat(md5((i % 9000)::text), 8) AS s, ARRAY[i % 7, i % 5000] AS a
FROM generate_series(1, 40000) i;
\set load 'COPY t (k, s, a) FROM :input (parallel 3)'

CALL write_rows('SELECT k, s, a FROM source ORDER BY i');
COPY t (k, s, a) FROM :input (parallel 3);
SELECT count(*) FROM t JOIN source ON id = i AND t.k = source.k;
SELECT bt_index_parent_check('t_k_key', true), bt_index_parent_check('t_s_idx', true);
SET enable_seqscan = off;
SELECT count(*) FROM t WHERE a @> '{3}';
RESET enable_seqscan;

-- A duplicate of a key from long before, ahead of a bad line.
TRUNCATE t;
CALL write_rows($$SELECT CASE i WHEN 39000 THEN '7919' WHEN 39500 THEN 'bad' ELSE k::text END, s, '{}'
                  FROM source ORDER BY i$$);
COPY t (k, s, a) FROM :input (parallel 3);
