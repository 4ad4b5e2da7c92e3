-- Rejects from every kind of input, their raw bytes, and loading them again.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

CREATE UNLOGGED TABLE t (id int PRIMARY KEY, s text);
SET parallel_copy.chunk_size = '8B';

-- Bad bytes, without and with conversion. The raw row is in the file's encoding, without its line end.
CALL write_bytes('1,a\015\0122,\377\015\0123,\303\251\015\0124,\000\015\012x,\303\251\015\012');
COPY t FROM :input (FORMAT csv, :keep, parallel 2);
TABLE rejects;
TRUNCATE t, bad;
CALL write_bytes('1,\351\0122,\201\0121,\200\012x,\351\012');
COPY t FROM :input (FORMAT csv, ENCODING 'WIN1252', :keep, parallel 2);
TABLE rejects;
TABLE t;
TRUNCATE t, bad;
-- The second byte of the first character is a backslash.
CALL write_bytes('1\011\225\134\0122\011\225\0121\011\225\134\012');
COPY t FROM :input (ENCODING 'SJIS', :keep, parallel 2);
TABLE rejects;
TRUNCATE t, bad;

-- Binary rows: a good one, a short integer, a duplicate, bad text, and a good one.
\set signature '\\x5047434f50590aff0d0a00 00000000 00000000'
CALL write_bytes((:'signature' || '0002 00000004 00000001 00000001 61   0002 00000002 0002 00000001 62
    0002 00000004 00000001 ffffffff   0002 00000004 00000005 00000001 ff
    0002 00000004 00000006 00000001 66   ffff')::bytea);
COPY t FROM :input (FORMAT binary, :keep, parallel 2);
SELECT line, column_name, sqlstate, message, raw FROM bad ORDER BY line;
TABLE t;
-- Rows with too few, no and too many fields, and a good one.
TRUNCATE bad;
CALL write_bytes((:'signature' || '0001 00000004 00000007   0000   0003 00000004 00000008 ffffffff 00000001 63
    0002 00000004 00000009 00000001 69   ffff')::bytea);
COPY t FROM :input (FORMAT binary, :keep, parallel 2);
SELECT line, column_name, sqlstate, message, raw FROM bad ORDER BY line;
SELECT * FROM t WHERE id > 6;
-- No row's end can be found after an impossible count or length.
CALL write_bytes((:'signature' || 'fffe 00000004 00000007   ffff')::bytea);
COPY t FROM :input (FORMAT binary, :keep, parallel 2);
CALL write_bytes((:'signature' || '0002 00000004 00000007 00000009 61')::bytea);
COPY t FROM :input (FORMAT binary, :keep, parallel 2);
TRUNCATE t, bad;

-- From the client there is no file. Blank, excluded and ignored rows are skipped, and a header is no row.
COPY t FROM STDIN (FORMAT csv, HEADER, blank_lines skip, :keep, on_conflict ignore, parallel 2) WHERE id <> 2;
id,s
1,a

2,b
1,c
x,d
\.
\echo :ROW_COUNT
SELECT target, file, line, loaded_at BETWEEN now() - interval '1 hour' AND now() AS is_recent FROM bad;
TRUNCATE t, bad;

-- A pattern: each file has its own lines, and the earlier file's row stays.
\set first :input_path '.reject1'
\set second :input_path '.reject2'
\set both :input_path '.reject?'
COPY (VALUES ('1', 'a'), ('x', 'b')) TO :'first' (FORMAT csv, HEADER);
COPY (VALUES ('2', 'c'), ('3', 'd'), ('1', 'e')) TO :'second' (FORMAT csv, HEADER);
COPY t FROM :'both' (FORMAT csv, HEADER, :keep, parallel 2);
SELECT replace(file, :'input_path', '') AS file, line, sqlstate, encode(raw, 'escape') FROM bad ORDER BY 1, 2;
TRUNCATE t, bad;

-- Mending, as the manual shows it.
CALL write_bytes(convert_to(E'1,a\nO2,"b,\n""c"""\nO3,back\\slash\n', 'UTF8'));
COPY t FROM :input (FORMAT csv, :keep, parallel 2);
SELECT DISTINCT file = :'input_path' AS names_file FROM bad;
UPDATE bad SET raw = convert_to(regexp_replace(convert_from(raw, 'UTF8'), '^O', '0'), 'UTF8');
SELECT lo_from_bytea(0, string_agg(raw || '\x0a', '' ORDER BY file, line)) AS mended FROM bad \gset
SELECT lo_export(:mended, :'input_path'), lo_unlink(:mended);
COPY t FROM :input (FORMAT csv, on_error reject, parallel 2);
SELECT * FROM t ORDER BY id;
