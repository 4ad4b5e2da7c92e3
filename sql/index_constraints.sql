-- Unique and exclusion constraints.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TABLE t (a int UNIQUE, b numeric, c text, UNIQUE NULLS NOT DISTINCT (b, c));
\set load 'COPY t FROM :input (FORMAT csv, parallel 3)'

CALL compare(:'load', E',1,\n,2,\n');
CALL compare(:'load', E'1,1,\n2,1,\n');
-- The later row's spelling, the earlier line, and within a line the first index.
CALL compare(:'load', E'1,1.0,x\n2,1.00,x\n');
CALL compare(:'load', E'1,1,x\n2,1,x\n1,3,x\n');
CALL compare(:'load', E'1,1,x\n1,1,x\n');
CALL compare(:'load', E'1,1,x\n', before => 'INSERT INTO t VALUES (1)');
CALL compare(:'load', E'1,1,x\n', before => 'INSERT INTO t VALUES (1); DELETE FROM t');

DROP TABLE t;
CREATE TABLE t (n int, s text);
CREATE UNIQUE INDEX ON t (lower(s)) WHERE n > 0;
CALL compare(:'load', E'0,a\n0,A\n1,a\n');
CALL compare(:'load', E'0,a\n1,A\n2,a\n');

-- Deferrable: checked at the end of the statement, or of the transaction.
DROP TABLE t;
CREATE TABLE t (n int CONSTRAINT once UNIQUE DEFERRABLE, s text);
CALL write_rows($$SELECT i % 990, i FROM generate_series(1, 1000) i$$, 'FORMAT csv');
CALL compare(:'load');
BEGIN;
SET CONSTRAINTS once DEFERRED;
COPY t FROM :input (FORMAT csv, parallel 3);
COMMIT;
BEGIN;
SET CONSTRAINTS once DEFERRED;
COPY t FROM :input (FORMAT csv, parallel 3);
DELETE FROM t WHERE s::int <= 10;
COMMIT;
SELECT count(*), bt_index_check('once', true) FROM t;

-- Exclusion.
DROP TABLE t;
CREATE TABLE t (r int4range, EXCLUDE USING gist (r WITH &&));
CALL write_rows('SELECT int4range(i * 2, i * 2 + 2) FROM generate_series(1, 1000) i', 'FORMAT csv');
CALL compare(:'load');
CALL compare(:'load', before => $$INSERT INTO t VALUES ('[1500,1501)')$$);
CALL write_rows('SELECT int4range(i % 900, i % 900 + 1) FROM generate_series(1, 1000) i', 'FORMAT csv');
CALL compare(:'load');
DROP TABLE t;
CREATE TABLE t (r int4range, EXCLUDE USING gist (r WITH &&) INITIALLY DEFERRED);
CALL compare(:'load');
BEGIN;
COPY t FROM :input (FORMAT csv, parallel 3);
DELETE FROM t WHERE lower(r) <= 100;
COMMIT;
SELECT count(*) FROM t;
