-- Unlogged and inherited tables, views, and what is no table at all.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

\set load 'COPY t FROM :input (parallel 2)'
CALL write_rows('SELECT i, noise(i, CASE i WHEN 7 THEN 9000 ELSE 9 END) FROM generate_series(1, 1000) i');

CREATE UNLOGGED TABLE t (n int PRIMARY KEY, s text);
CREATE INDEX ON t USING gist (point(n, n));
CALL compare(:'load');
DROP TABLE t;

-- Rows go to the table that is named.
CREATE TABLE t (n int CHECK (n < 2000), s text);
CREATE TABLE child (extra int DEFAULT 1) INHERITS (t);
CALL compare(:'load', probe => 'SELECT count(*) FROM child');
CALL compare('COPY child (n, s) FROM :input (parallel 2)', probe => 'SELECT sum(extra) FROM child');
CALL compare('COPY child FROM :input (parallel 2)', E'2000\ta\t1\n');
DROP TABLE child;

-- Another name for the heap is still the heap.
CREATE ACCESS METHOD regress_heap TYPE TABLE HANDLER heap_tableam_handler;
ALTER TABLE t SET ACCESS METHOD regress_heap;
CALL compare(:'load', E'1\ta\n');
ALTER TABLE t SET ACCESS METHOD heap;
DROP ACCESS METHOD regress_heap;

SET parallel_copy.on_fallback = notice;
CREATE VIEW v AS TABLE t;
CALL compare('COPY v FROM :input (parallel 2)');
CREATE FUNCTION redirect() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO t SELECT NEW.*; RETURN NEW; END';
CREATE TRIGGER redirect INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION redirect();
CALL compare('COPY v FROM :input (parallel 2)');
CREATE MATERIALIZED VIEW m AS TABLE t;
CALL compare('COPY m FROM :input (parallel 2)');
CALL compare('COPY audit_n_seq FROM :input (parallel 2)', '');
ALTER TABLE t SET (user_catalog_table);
CALL compare(:'load', E'1\ta\n');

CREATE TABLE scratch (n int, s text) WITH (user_catalog_table);
COPY scratch FROM :input (parallel 2);
COPY scratch FROM :input (parallel 0);
SET parallel_copy.on_fallback = error;
COPY scratch FROM :input (parallel 2);
TABLE scratch;
