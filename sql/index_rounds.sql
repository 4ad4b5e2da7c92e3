-- Keys that outgrow maintenance_work_mem, and one merge.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET maintenance_work_mem = '1MB';
SET parallel_copy.chunk_size = '64kB';

-- Under a limit on temporary files, the load takes several rounds.
SET temp_file_limit = '1GB';
CREATE TABLE t (id serial, k int UNIQUE, s text, a int[]);
CREATE INDEX ON t (s);
CREATE INDEX ON t USING gin (a) WITH (fastupdate = off);
CREATE TABLE source AS
SELECT i, i * 7919 % 40009 AS k, repeat(md5((i % 9000)::text), 8) AS s, ARRAY[i % 7, i % 5000] AS a
FROM generate_series(1, 40000) i;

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

-- Without one, runs are merged into longer ones. Keys are still checked up to the bad line.
RESET temp_file_limit;
COPY t (k, s, a) FROM :input (parallel 3);
DROP TABLE t;

-- So many runs that longer ones are merged again. The indexes are filled once, and so are packed.
CREATE EXTENSION pgstattuple;
SET parallel_copy.chunk_size = '1kB';
CREATE UNLOGGED TABLE t (k int UNIQUE);
CREATE INDEX t_long ON t (repeat(md5(k::text), 14));
CALL write_rows('SELECT i::bigint * 7919 % 300007 FROM generate_series(1, 300000) i');
COPY t FROM :input (parallel 2);
SELECT bt_index_check(i, true), (pgstatindex(i)).avg_leaf_density > 85 AS packed
FROM unnest('{t_k_key, t_long}'::regclass[]) i;

-- Rounds keep the files within a limit that all keys together exceed.
TRUNCATE t;
SET temp_file_limit = '16MB';
CALL write_rows('SELECT i::bigint * 7919 % 300007 FROM generate_series(1, 90000) i');
COPY t FROM :input (parallel 2);
SELECT bt_index_check('t_k_key', true), bt_index_check('t_long', true);
