-- Compressed and out-of-line values.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '64kB';
CREATE TABLE t (n int PRIMARY KEY, a text, b bytea);
CREATE FUNCTION toast_values() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    toast regclass := (SELECT reltoastrelid FROM pg_class WHERE oid = 't'::regclass);
    result bigint;
BEGIN
    PERFORM bt_index_check(indexrelid, true) FROM pg_index WHERE indrelid = toast;
    EXECUTE format('SELECT count(DISTINCT chunk_id) FROM %s', toast) INTO result;
    RETURN result;
END $$;
-- Values compressed in each column, values out of line, and corruptions.
CREATE VIEW storage AS
SELECT count(pg_column_compression(a)) AS a, count(pg_column_compression(b)) AS b, toast_values(),
       (SELECT count(*) FROM verify_heapam('t', check_toast => true)) AS corruptions
FROM t;
CREATE TABLE source AS
SELECT i, CASE i % 4 WHEN 0 THEN 'short' WHEN 1 THEN repeat('squeeze ', 100 * i) WHEN 2 THEN noise(i, 300 * i)
                     ELSE repeat(noise(i, 200), 40 * i) END AS a,
       CASE WHEN i % 5 = 0 THEN repeat('b', 5000)::bytea END AS b
FROM generate_series(1, 60) i;

CALL write_rows('TABLE source', 'FORMAT binary');
CALL compare('COPY t FROM :input (FORMAT binary, parallel 3)', probe => 'SELECT a, b, corruptions FROM storage');
CALL write_rows('TABLE source', 'FORMAT csv');
\set load 'COPY t FROM :input (FORMAT csv, parallel 3)'
CALL compare(:'load', probe => 'SELECT a, b, corruptions FROM storage');
-- Slices, and rows that are deleted with their values.
SELECT count(*) FROM t JOIN source s ON s.i = t.n WHERE substr(t.a, 2500, 3000) = substr(s.a, 2500, 3000);
DELETE FROM t;
SELECT toast_values();

-- lz4, where the server has it.
SELECT CASE WHEN 'lz4' = ANY (enumvals) THEN 'lz4' ELSE 'pglz' END AS method
FROM pg_settings WHERE name = 'default_toast_compression' \gset
ALTER TABLE t ALTER b SET COMPRESSION :method;
CALL compare(:'load');
SELECT max(pg_column_compression(a)), min(pg_column_compression(b)) = :'method' AS chosen FROM t;
SET default_toast_compression = :method;
CALL compare(:'load');
SELECT max(pg_column_compression(a)) = :'method' AS chosen FROM t;
RESET default_toast_compression;

-- Storage settings.
ALTER TABLE t ALTER a SET STORAGE EXTERNAL, ALTER b SET STORAGE MAIN, ALTER b SET COMPRESSION pglz;
CALL compare(:'load', probe => 'TABLE storage');
ALTER TABLE t ALTER a SET STORAGE MAIN, ALTER b SET STORAGE PLAIN;
CALL compare(:'load', probe => 'SELECT b, corruptions FROM storage');
ALTER TABLE t ALTER a SET STORAGE PLAIN;
CALL compare(:'load', E'1,' || repeat('x', 8000) || E',\n', probe => 'TABLE storage');
-- Stock COPY would name the line at which it next wrote its buffer.
CALL write_rows($$SELECT i, repeat('x', 3000 * i), NULL FROM generate_series(1, 4) i$$, 'FORMAT csv');
TRUNCATE t;
COPY t FROM :input (FORMAT csv, parallel 3);
ALTER TABLE t ALTER a SET STORAGE EXTENDED, SET (toast_tuple_target = 4000);
CALL write_rows('SELECT i, noise(i, i), NULL FROM generate_series(3950, 3990) i', 'FORMAT csv');
CALL compare(:'load', probe => 'TABLE storage');
ALTER TABLE t RESET (toast_tuple_target);
CALL write_rows('SELECT i, noise(i, i), NULL FROM generate_series(1980, 2020) i', 'FORMAT csv');
CALL compare(:'load', probe => 'TABLE storage');

-- Indexes read the whole value.
CREATE INDEX ON t (md5(a));
CREATE INDEX whole ON t (a);
CALL write_rows($$SELECT i, repeat('ab', 2000 + i), NULL FROM generate_series(1, 20) i$$, 'FORMAT csv');
CALL compare(:'load');
DROP INDEX whole;

-- Rows larger than the ring, among small ones.
CREATE VIEW large AS
SELECT i, CASE WHEN i IN (2, 4) THEN repeat(E'a "long"\nrow of many letters and words', 250000) END, NULL::bytea
FROM generate_series(1, 5) i;
CALL write_rows('TABLE large', 'FORMAT csv');
CALL compare(:'load', probe => 'SELECT max(length(a)) FROM t');
CALL write_rows('TABLE large LIMIT 3', 'FORMAT binary');
CALL compare('COPY t FROM :input (FORMAT binary, parallel 2)');

-- Every value is stored at the size that stock gives it, in line or out of line, whatever the storage.
DROP VIEW storage;
DROP TABLE t;
CREATE TABLE t (n int, a text, b text);
CREATE FUNCTION letters(seed int, alphabet text, size int) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT translate(noise(seed, size), '0123456789abcdef', repeat(alphabet, 16))
$$;
CREATE VIEW sizes AS
SELECT toast_values(),
       md5(string_agg((pg_column_size(a), pg_column_size(b))::text, '' ORDER BY n))
FROM t;
CALL write_rows($$
    SELECT i, letters(i, (ARRAY['01', 'ACGT', 'aaaaaaab', 'one two ', '0123456789'])[1 + i % 5], 9 * i * i),
           (SELECT json_agg(json_build_object('id', j * i, 'tag', noise(j % 7, i % 9)))
            FROM generate_series(1, 3 * i) j)
    FROM generate_series(1, 60) i$$, 'FORMAT csv');
CALL compare(:'load', probe => 'TABLE sizes', shown => 'code');
ALTER TABLE t ALTER a SET STORAGE MAIN;
CALL compare(:'load', probe => 'TABLE sizes', shown => 'code');
ALTER TABLE t ALTER b SET STORAGE EXTERNAL, SET (toast_tuple_target = 128);
CALL compare(:'load', probe => 'TABLE sizes', shown => 'code');

-- Later index tuples reuse the stored form, so it must fit wherever stock's does.
DROP VIEW sizes;
DROP TABLE t;
CREATE TABLE t (id int PRIMARY KEY, seq text UNIQUE);
CALL write_rows($$SELECT i, letters(i, 'ACGT', 5500) FROM generate_series(1, 20) i$$, 'FORMAT csv');
CALL compare(:'load');
UPDATE t SET id = id + 100;
REINDEX TABLE t;
VACUUM FULL t;
CREATE INDEX ON t (id, seq);

-- An expanded array keeps a long header unless its row is toasted, which decides rows at the threshold.
DROP TABLE t;
CREATE FUNCTION expanded() RETURNS int[] LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    numbers int[];
BEGIN
    numbers[1] := 1;
    RETURN numbers;
END $$;
CREATE TABLE t (a text, b int[] DEFAULT expanded());
CALL write_rows($$SELECT repeat('a', i) FROM generate_series(1965, 1990) i$$);
CALL compare('COPY t (a) FROM :input (parallel 2)',
             probe => 'SELECT count(pg_column_compression(a)), sum(pg_column_size(b)) FROM t');
