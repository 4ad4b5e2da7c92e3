-- LF, CRLF and CR. The first line sets the style.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '1B';
CREATE TABLE t (s text);
\set text 'COPY t FROM :input (parallel 2)'
\set csv 'COPY t FROM :input (FORMAT csv, parallel 2)'

CALL compare(:'text', E'a\r\n\r\nb\r\n', probe => 'TABLE t');
CALL compare(:'text', E'a\r\rb', probe => 'TABLE t');
CALL compare(:'text', E'a\r');
CALL compare(:'text', E'a\\\rb\nc\n');
CALL compare(:'text', E'a\r\n\\.\r\nb\r\n');
CALL compare(:'csv', E'"a\nb"\r\n"\r"\r\nc', probe => 'SELECT length(s) FROM t');
CALL compare(:'csv', E'"a\r\nb"\r"\n"\r', probe => 'SELECT length(s) FROM t');

-- Mixed styles.
CALL compare(:'text', E'a\nb\r\n');
CALL compare(:'text', E'a\r\nb\n');
CALL compare(:'text', E'a\r\nb\rc\r\n');
CALL compare(:'text', E'a\r\nb\r');
CALL compare(:'text', E'a\rb\r\n');
CALL compare(:'text', E'a\r\n\\.\n');
CALL compare(:'csv', E'a\nb\r\n');
CALL compare(:'csv', E'a\r\nb\n');
CALL compare(:'csv', E'a\r"b\r\r"\rc\n');

-- A CRLF across every boundary between reads.
SET parallel_copy.chunk_size = '1001B';
CALL compare(:'text', repeat(E'a\r\n', 70000));
