-- pg_column_size() sees a value's header, and so the moment at which stock COPY forms the tuple.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

\set load 'COPY t (n, s, x, j) FROM :input (FORMAT csv, parallel 2)'
CREATE FUNCTION size_of(anyelement) RETURNS int LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS 'BEGIN RETURN pg_column_size($1); END';
CALL write_rows($$SELECT g, repeat('x', g), repeat('9', g), to_jsonb(repeat('x', g)) FROM generate_series(1, 40) g$$,
                'FORMAT csv');

CREATE TABLE t (n int, s text, x numeric, j jsonb);
CALL compare(:'load' || ' WHERE pg_column_size(s) <= 10');
CALL compare(:'load' || ' WHERE size_of(x) <= 10');
ALTER TABLE t ADD CONSTRAINT small CHECK (pg_column_size(s) + pg_column_size(j) <= 40);
CALL compare(:'load');
TRUNCATE t;
CREATE TABLE alone (LIKE t, CHECK (txid_current() > 0));
SET parallel_copy.on_fallback = silent;
COPY alone FROM :input (FORMAT csv, parallel 0, blank_lines skip) WHERE pg_column_size(s) <= 10;
SELECT count(*) FROM alone;
SET parallel_copy.on_fallback = error;

ALTER TABLE t ADD g int GENERATED ALWAYS AS (size_of(s)) STORED;
CALL compare(:'load');
CALL compare(:'load' || ' WHERE n < 3', probe => 'SELECT g FROM t');

DROP TABLE t;
CREATE TABLE t (n int, s text, x numeric, j jsonb, r float8, CONSTRAINT small CHECK (pg_column_size(s) + pg_column_size(j) <= 40))
    PARTITION BY RANGE (n);
CREATE TABLE alike PARTITION OF t DEFAULT;
CALL compare(:'load');
ALTER TABLE t ALTER r SET DEFAULT floor(random());
CALL compare(:'load');
ALTER TABLE t ALTER r DROP DEFAULT;
CREATE TABLE unlike (r float8, j jsonb, x numeric, s text, n int, CONSTRAINT small CHECK (pg_column_size(s) + pg_column_size(j) <= 40));
ALTER TABLE t ATTACH PARTITION unlike FOR VALUES FROM (0) TO (100);
CALL compare(:'load');
