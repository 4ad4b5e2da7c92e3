-- The text format.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '1B';
CREATE TABLE t (n int, a text, b text DEFAULT 'absent');

COPY t FROM STDIN (parallel 2);
1	plain	
2	\N	\\N
3	tab\there	line\nbreak
4	\101\x42\q	back\\slash
5	escaped\	delimiter	escaped\
newline
\.
SELECT n, to_json(a) AS a, to_json(b) AS b FROM t;

CALL compare('COPY t FROM :input (parallel 2)', '');
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\tb\n2\tno\tnewline');
CALL compare('COPY t FROM :input (parallel 2)', E'1\t\\b\\f\\r\\v\t\\7\\x7\\xg\\1011\n2\ta\tb\\');
CALL compare('COPY t (b, n) FROM :input (parallel 2)', E'x\t1\ny\t2\n', probe => 'TABLE t');
CALL compare('COPY t (a) FROM :input (parallel 2)', E'\n\n\n');
CALL compare($$COPY t FROM :input (DELIMITER '|', NULL 'nil', parallel 2)$$, E'1|nil|\\nil\nnil|\\N|\n');
CALL compare($$COPY t FROM :input (NULL '', parallel 2)$$, E'\t\t\n1\t\tb\n', probe => 'TABLE t');

-- Headers.
CALL compare('COPY t FROM :input (HEADER, parallel 2)', E'anything\n1\ta\tb\n');
CALL compare('COPY t FROM :input (HEADER match, parallel 2)', E'n\ta\tb\n1\ta\tb\n');
CALL compare('COPY t FROM :input (HEADER match, parallel 2)', E'n\tb\ta\n1\ta\tb\n');
CALL compare('COPY t FROM :input (HEADER match, parallel 2)', E'n\ta\n');
CALL compare('COPY t FROM :input (HEADER, parallel 2)', E'header\nx\ta\tb\n');

-- The end marker. Versions differ on one that is not alone on its line.
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\tb\n\\.\nnot read\n');
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\tb\\.\n2\ta\tb\n', shown => 'nothing');
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\tb\n\\.x\n', shown => 'code');
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\tb\n\\.', shown => 'nothing');

-- Bad rows.
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\tb\n2\ta\n');
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\tb\n2\ta\tb\tc\n');
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\tb\n\n');
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\\0\tb\n');
CALL compare('COPY t FROM :input (parallel 2)', E'1\ta\\xff\tb\n');
CALL compare('COPY t FROM :input (parallel 2)', E'1\t' || repeat('é', 80) || E'\n');

-- No columns, and as many as a table can have.
DROP TABLE t;
CREATE TABLE t ();
CALL compare('COPY t FROM :input (parallel 2)', E'\n\n');
CALL compare('COPY t FROM :input (parallel 2)', E'\nx\n');
DROP TABLE t;
SELECT string_agg(format('c%s int2', i), ', ') AS columns FROM generate_series(1, 1600) i \gset
CREATE TABLE t (:columns);
CALL compare('COPY t FROM :input (parallel 2)', repeat(repeat(E'1\t\\N\t', 799) || E'2\t3\n', 5));
