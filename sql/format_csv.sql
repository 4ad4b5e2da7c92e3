-- The CSV format.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '1B';
CREATE TABLE t (n int, a text, b text);

COPY t FROM STDIN (FORMAT csv, parallel 2);
1,plain, spaced 
2,,""
"3","a,b","say ""so"""
4,"two
lines",part"ly, quo"ted
5,back\slash,\N
\.
SELECT n, to_json(a) AS a, to_json(b) AS b FROM t;

CALL compare($$COPY t FROM :input (FORMAT csv, DELIMITER ';', QUOTE '''', parallel 2)$$,
             E'1;''a;''''b'';"\n', probe => 'TABLE t');
CALL compare($$COPY t FROM :input (FORMAT csv, ESCAPE '\', parallel 2)$$,
             E'1,"a\\"\n\\\\",b\\\n2,"\\x",""""\n');
CALL compare($$COPY t FROM :input (FORMAT csv, NULL 'nil', parallel 2)$$, E'nil,"nil",\n', probe => 'TABLE t');
CALL compare('COPY t FROM :input (FORMAT csv, FORCE_NOT_NULL (a), FORCE_NULL (b), parallel 2)',
             E'1,,\n2,"",""\n', probe => 'TABLE t');
CALL compare('COPY t FROM :input (FORMAT csv, FORCE_NOT_NULL (a), FORCE_NULL (a), parallel 2)',
             probe => 'TABLE t');
-- The star needs 17.
CALL compare('COPY t (a, b) FROM :input (FORMAT csv, FORCE_NULL *, parallel 2)', E'"",\n', shown => 'nothing');
CALL compare('COPY t FROM :input (FORMAT csv, HEADER match, parallel 2)', E'"n",a,"b"\n1,a,b');
CALL compare('COPY t FROM :input (FORMAT csv, HEADER, parallel 2)', E'"long\nheader"\n1,a,b\nx,a,b\n');

-- Quoted text that looks like rows, or like the end marker.
CALL compare('COPY t FROM :input (FORMAT csv, parallel 2)', E'1,"\n2,a,b\n3,a,b\n",b\n4,a,b\n');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 2)', E'1,"\n\\.\n",b\n', shown => 'nothing');
CALL compare('COPY t (a) FROM :input (FORMAT csv, parallel 2)', E'a\n\\.\nb\n', shown => 'nothing');
CALL compare('COPY t (a) FROM :input (FORMAT csv, parallel 2)', E'"\\."\n\\.x\nx\\.\n');

-- Bad rows. Line numbers count the line ends inside quotes.
CALL compare('COPY t FROM :input (FORMAT csv, parallel 2)', E'1,a,b\n2,"\n\n",b\nx,a,b\n');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 2)', E'1,a,b\n2,"open,b');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 2)', E'1,a,b\n2,a\n');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 2)', E'1,a,b\n2,a,b,\n');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 2)', E'"",a,b\n');

-- Quotes at every offset of a vector.
SET parallel_copy.chunk_size = '4kB';
CALL write_rows($$SELECT i, repeat('x', i % 131) || repeat('"', i % 5), repeat(E',\r\n\\', i % 7)
                  FROM generate_series(1, 3000) i$$, 'FORMAT csv');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 3)');
