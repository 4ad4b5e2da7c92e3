-- Workers form the rows of a temporary table, and the leader writes them and fills the indexes.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

-- The least, so that pages leave the buffers and are read back.
SET temp_buffers = 100;
\set load 'COPY t FROM :input (parallel 2)'
\set places 'SELECT md5(string_agg(n::text, '''' ORDER BY ctid)), count(DISTINCT (ctid::text::point)[0]) FROM t'

CREATE TEMP TABLE t (n int CHECK (in_worker()));
CALL write_rows('SELECT generate_series(1, 2000)');
COPY t FROM :input (parallel 2);
DROP TABLE t;

-- Rows lie in the order of the input, on as many pages as under stock COPY. The largest chunks need more
-- parcels than a worker has.
CREATE TEMP TABLE t (n int, s text);
CALL write_rows('SELECT i, CASE WHEN i % 3 > 0 THEN ''row'' END FROM generate_series(1, 120000) i');
SET parallel_copy.chunk_size = '1MB';
CALL compare(:'load', probe => :'places');
SET parallel_copy.chunk_size = '16kB';
CALL compare(:'load', probe => :'places');
CALL write_rows('SELECT i, ''row'' FROM generate_series(1, 20000) i');
CALL compare('COPY t FROM :input (parallel 0)', probe => :'places');
CALL compare(:'load', before => 'INSERT INTO t VALUES (0)', probe => :'places');
ALTER TABLE t SET (fillfactor = 50);
CALL compare(:'load', probe => :'places');
ALTER TABLE t RESET (fillfactor);

-- Space that VACUUM has freed is used again.
DELETE FROM t WHERE n < 20000;
VACUUM t;
SELECT pg_relation_size('t') AS size \gset
COPY t FROM :input (parallel 2);
SELECT count(*), pg_relation_size('t') = :size AS same_size FROM t;

-- Subtransactions, statistics, read-only transactions and FREEZE.
TRUNCATE t;
SELECT pg_stat_force_next_flush();
BEGIN READ ONLY;
COPY t FROM :input (parallel 2);
SAVEPOINT s;
COPY t FROM :input (parallel 2);
ROLLBACK TO s;
COPY t FROM :input (parallel 2);
SELECT count(*), pg_stat_get_xact_tuples_inserted('t'::regclass) AS inserted FROM t;
COMMIT;
CREATE EXTENSION pg_visibility;
BEGIN;
TRUNCATE t;
COPY t FROM :input (FREEZE, parallel 2);
COMMIT;
SELECT bool_and(all_frozen) AS frozen, (SELECT count(*) FROM pg_check_frozen('t')) AS faults FROM pg_visibility_map('t');
DROP EXTENSION pg_visibility;

BEGIN;
CREATE TEMP TABLE emptied (n int PRIMARY KEY, s text) ON COMMIT DELETE ROWS;
CREATE TEMP TABLE dropped (n int, s text) ON COMMIT DROP;
CREATE INDEX ON dropped USING hash (n);
COPY emptied FROM :input (parallel 2);
COPY dropped FROM :input (parallel 2);
SET LOCAL enable_seqscan = off;
SELECT * FROM emptied JOIN dropped USING (n) WHERE n = 12345;
COMMIT;
COPY emptied FROM :input (parallel 2);
SELECT count(*), to_regclass('dropped') FROM emptied;

-- TOAST, with several values in a row, and a value that spans parcels.
DROP TABLE t;
CREATE TEMP TABLE t (n int PRIMARY KEY, a text, b text, c text);
CALL write_rows($$SELECT i, noise(i, CASE WHEN i = 77 THEN 1200000 WHEN i % 5 = 0 THEN 5000 ELSE 5 END),
                         repeat('ab', i * 100), CASE WHEN i % 2 = 0 THEN noise(-i, 3000) END
                  FROM generate_series(1, 200) i$$);
CALL compare(:'load', before => 'INSERT INTO t VALUES (0, noise(0, 9000))',
             probe => 'SELECT sum(pg_column_size(a)), sum(pg_column_size(b)), sum(pg_column_size(c)) FROM t');

-- Indexes of each strategy, a temporary sequence, and several rounds.
DROP TABLE t;
CREATE TEMP TABLE t (id serial PRIMARY KEY, n int UNIQUE, s text, a int[], EXCLUDE (id WITH =));
CREATE INDEX ON t (s);
CREATE INDEX ON t USING gin (a);
CREATE INDEX ON t USING gist (point(n, n));
CALL write_rows('SELECT i * 7919 % 10007, repeat(md5((i % 900)::text), 12), ARRAY[i % 7] FROM generate_series(1, 10000) i');
SET maintenance_work_mem = '1MB';
SET temp_file_limit = '1GB';
SET enable_seqscan = off;
CALL compare('COPY t (n, s, a) FROM :input (parallel 2)',
             probe => $$SELECT currval('t_id_seq'), (SELECT count(*) FROM t WHERE a @> '{3}'),
                               (SELECT count(*) FROM t WHERE point(n, n) <@ box '0,0,99,99')$$);
RESET enable_seqscan;
RESET temp_file_limit;
RESET maintenance_work_mem;

-- The earliest error wins, whether a worker, the leader's index or its merge meets it.
DROP TABLE t;
SET parallel_copy.chunk_size = '1kB';
CREATE TEMP TABLE t (n int UNIQUE, d int CHECK (d >= 0));
CREATE INDEX ON t ((1 / d));
CREATE PROCEDURE write_faults(duplicate int, zero int, negative int) LANGUAGE sql AS $$
    CALL write_rows(format('SELECT CASE i WHEN %s THEN 1 ELSE i END, CASE i WHEN %s THEN 0 WHEN %s THEN -1 ELSE 1 END
                            FROM generate_series(1, 4000) i', duplicate, zero, negative))
$$;
CALL write_faults(500, 1500, 2500);
CALL compare(:'load');
CALL write_faults(2500, 500, 1500);
CALL compare(:'load');
CALL write_faults(1500, 2500, 500);
CALL compare(:'load');
-- With a volatile default, stock COPY quotes the row.
ALTER TABLE t ADD u uuid DEFAULT gen_random_uuid();
CALL write_faults(2500, 500, 1500);
CALL compare('COPY t (n, d) FROM :input (parallel 2)');

-- Partitions, a foreign key and AFTER triggers.
DROP TABLE t;
CREATE TEMP TABLE parent (k int PRIMARY KEY);
INSERT INTO parent SELECT generate_series(0, 9);
CREATE TEMP TABLE t (n int PRIMARY KEY, k int REFERENCES parent, s text) PARTITION BY HASH (n);
CREATE TEMP TABLE even PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TEMP TABLE odd (s text, k int, n int NOT NULL);
ALTER TABLE t ATTACH PARTITION odd FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO audit (entry) VALUES (NEW.n || md5(NEW.s)); RETURN NULL; END';
CREATE TRIGGER note AFTER INSERT ON odd FOR EACH ROW EXECUTE FUNCTION note();
CALL write_rows('SELECT i, least(i - 1, 9), noise(i, CASE WHEN i % 50 < 4 THEN 4000 ELSE 4 END) FROM generate_series(1, 1000) i');
CALL compare(:'load');
CALL compare(:'load', before => 'DELETE FROM parent WHERE k = 0');
SELECT kind, name, runs_in, fast_path, reason FROM parallel_copy.explain('odd') WHERE kind IN ('table', 'index');
