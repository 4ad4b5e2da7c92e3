-- The binary format.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TYPE pair AS (x int, y text);
CREATE TABLE t (n int, s text, d numeric(10, 2), z timestamptz, a int[], p pair, j jsonb);
CALL write_rows($$SELECT i, nullif(repeat('é', i % 50), 'é'), i / 7.0, to_timestamp(i * 1e6), ARRAY[i, NULL],
                         (i, 'y')::pair, jsonb_build_object('k', i)
                  FROM generate_series(1, 2000) i$$, 'FORMAT binary');
CALL compare('COPY t FROM :input (FORMAT binary, parallel 3)');

DROP TABLE t;
CREATE TABLE t (n int, s text);
SET parallel_copy.chunk_size = '1B';
CREATE PROCEDURE compare_hex(rows text, header text = '00000000 00000000',
                             signature text = '5047434f50590aff0d0a00') LANGUAGE plpgsql AS $$
BEGIN
    CALL write_bytes(decode(signature || header || rows, 'hex'));
    CALL compare('COPY t FROM :input (FORMAT binary, parallel 2)', probe => 'TABLE t');
END $$;
\set row '0002 00000004 00000001 00000001 61 '

-- No rows, NULL and empty fields, no trailer, and a header extension.
CALL compare_hex('ffff');
CALL compare_hex(:'row' || '0002 ffffffff 00000000 ffff');
CALL compare_hex(:'row' || :'row');
CALL compare_hex(:'row' || 'ffff', header => '00000000 00000003 010203');

-- Bad headers.
CALL compare_hex('', signature => '5047');
CALL compare_hex('', header => '00010000 00000000');
CALL compare_hex('', header => '00020000 00000000');
CALL compare_hex('', header => '00000000 00000009 01');

-- Bad rows.
CALL compare_hex(:'row' || '0003');
CALL compare_hex(:'row' || '00');
CALL compare_hex(:'row' || '0002 0000');
CALL compare_hex(:'row' || '0002 00000004 0000');
CALL compare_hex(:'row' || '0002 fffffffe');
CALL compare_hex(:'row' || '0002 00000002 0001 ffffffff');
CALL compare_hex(:'row' || '0002 00000005 0000000100 ffffffff');
CALL compare_hex(:'row' || '0002 ffffffff 00000001 ff');
CALL compare_hex(:'row' || 'ffff 00');

-- Text in another client encoding is converted by the leader alone.
SET parallel_copy.on_fallback = notice;
SET client_encoding = LATIN1;
CALL write_bytes(decode('5047434f50590aff0d0a00 00000000 00000000 0002 ffffffff 00000001 e9', 'hex'));
CALL compare('COPY t FROM :input (FORMAT binary, parallel 2)', probe => 'SELECT ascii(s) FROM t');
