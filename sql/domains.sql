-- Domains, however deeply a type hides them.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN digit AS positive NOT NULL DEFAULT 1 CHECK (VALUE < 10);
CREATE DOMAIN code AS varchar(2);
CREATE TABLE t (d digit, a positive[], c code);
\set load 'COPY t FROM :input (FORMAT csv, parallel 2)'

CALL compare(:'load', E'1,{1},ab\n9,,\n', probe => 'TABLE t');
CALL compare(:'load', E'1,,\n0,,\n');
CALL compare(:'load', E'1,,\n10,,\n');
CALL compare(:'load', E'1,,\n,,\n');
CALL compare(:'load', E'1,{0},\n');
CALL compare(:'load', E'1,,abc\n');
CALL compare('COPY t (c) FROM :input (parallel 2)', E'a\n', probe => 'TABLE t');
CALL write_rows('VALUES (1), (NULL)', 'FORMAT binary');
CALL compare('COPY t (d) FROM :input (FORMAT binary, parallel 2)');

-- A check that writes makes the load serial.
CREATE FUNCTION logged(int) RETURNS boolean LANGUAGE sql AS 'INSERT INTO audit (entry) VALUES ($1) RETURNING true';
CREATE DOMAIN watched AS int CHECK (logged(VALUE));
CREATE DOMAIN rewatched AS watched;
CREATE TYPE holder AS (label text, items watched[]);
CREATE TYPE watched_range AS RANGE (subtype = watched);
DROP TABLE t;
CREATE TABLE t (n int, plain rewatched, nested holder, ranges watched_multirange);
SET parallel_copy.on_fallback = notice;
\set entries 'SELECT entry FROM audit ORDER BY n'
CALL compare('COPY t (plain) FROM :input (parallel 2)', E'1\n2\n', probe => :'entries');
CALL compare('COPY t (nested) FROM :input (parallel 2)', E'(a,"{3,4}")\n', probe => :'entries');
CALL write_rows('SELECT nested FROM t', 'FORMAT binary');
CALL compare('COPY t (nested) FROM :input (FORMAT binary, parallel 2)', probe => :'entries');
CALL compare('COPY t (ranges) FROM :input (parallel 2)', E'{[5,6]}\n', probe => :'entries');

-- So does a cast to such a domain, but not a column that is left out.
ALTER TABLE t DROP plain;
CALL compare('COPY t (n) FROM :input (parallel 2) WHERE n::watched > 0', E'7\n', probe => :'entries');
SET parallel_copy.on_fallback = error;
CALL compare('COPY t (n) FROM :input (parallel 2)', probe => :'entries');
