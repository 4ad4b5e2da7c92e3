-- Databases that are not in UTF8.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

\set home :DBNAME
CREATE DATABASE regress_latin1 ENCODING LATIN1 LOCALE 'C' TEMPLATE template0;
CREATE DATABASE regress_latin2 ENCODING LATIN2 LOCALE 'C' TEMPLATE template0;
CREATE DATABASE regress_euc_jp ENCODING EUC_JP LOCALE 'C' TEMPLATE template0;
CREATE DATABASE regress_ascii ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0;
\set probe 'SELECT v::text::bytea, c::text::bytea, octet_length(c) FROM t'

\c regress_latin1
LOAD 'parallel_copy';
\i :root/sql/prelude.psql
SET client_encoding = UTF8;
CREATE TABLE t (v varchar(2), c char(3));
CALL compare('COPY t FROM :input (parallel 2)', E'éÿ \té\n', probe => :'probe');
-- These two characters would be one in UTF8.
CALL compare('COPY t FROM :input (parallel 2)', E'Ã©\tÃ©\n', probe => :'probe');
CALL compare('COPY t FROM :input (parallel 2)', E'Ã©é\t\n');
CALL compare('COPY t FROM :input (parallel 2)', E'\\xff\t\\351\n', probe => :'probe');
CALL write_bytes('a\011b\012\342\202\254\011\012');
CALL compare('COPY t FROM :input (parallel 2)');

\c regress_latin2
LOAD 'parallel_copy';
\i :root/sql/prelude.psql
SET client_encoding = UTF8;
CREATE TABLE t (v varchar(2), c char(3));
-- The letter š is another byte in the file than in the database, and here also the delimiter or the quote.
CALL write_bytes('\232a\012b\232,\232\012\232\012');
CALL compare($$COPY t (c) FROM :input (ENCODING 'WIN1250', parallel 2)$$, probe => :'probe');
CALL compare($$COPY t FROM :input (DELIMITER 'š', ENCODING 'WIN1250', parallel 2)$$);
ALTER TABLE t ALTER v TYPE text;
CALL compare($$COPY t FROM :input (FORMAT csv, QUOTE 'š', ENCODING 'WIN1250', parallel 2)$$, probe => :'probe');

\c regress_euc_jp
LOAD 'parallel_copy';
\i :root/sql/prelude.psql
SET client_encoding = UTF8;
CREATE TABLE t (v varchar(2), c char(3));
CALL compare('COPY t FROM :input (parallel 2)', E'表あ \tｱ\n', probe => :'probe');
CALL compare('COPY t FROM :input (parallel 2)', E'表あa\t\n');
CALL write_bytes('\x955c09835c0a');
CALL compare($$COPY t FROM :input (ENCODING 'SJIS', parallel 2)$$, probe => :'probe');
CALL compare($$COPY t FROM :input (ENCODING 'EUC_JP', parallel 2)$$);
SET client_encoding = EUC_JP;
CALL write_rows('TABLE t UNION ALL SELECT chr(65), E''\xc9\xbd''', 'FORMAT binary');
CALL compare('COPY t FROM :input (FORMAT binary, parallel 2)', probe => :'probe');

\c regress_ascii
LOAD 'parallel_copy';
\i :root/sql/prelude.psql
SET client_encoding = SQL_ASCII;
CREATE TABLE t (v varchar(2), c char(3));
CALL write_bytes('\377\200\011\303\251\012');
CALL compare('COPY t FROM :input (parallel 2)', probe => :'probe');
CALL compare($$COPY t FROM :input (ENCODING 'UTF8', parallel 2)$$);
CALL write_bytes('a\011\000\012');
CALL compare('COPY t FROM :input (parallel 2)');

\c :home
DROP DATABASE regress_latin1;
DROP DATABASE regress_latin2;
DROP DATABASE regress_euc_jp;
DROP DATABASE regress_ascii;
