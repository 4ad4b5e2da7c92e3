-- Input in other encodings, and invalid input.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '7B';
CREATE TABLE t (a text, b text);
CREATE PROCEDURE round_trip(encoding text, sample text) LANGUAGE plpgsql AS $$
DECLARE
    options text;
BEGIN
    FOREACH options IN ARRAY ARRAY['FORMAT text', 'FORMAT csv, DELIMITER ''|'', ESCAPE ''\'''] LOOP
        options := format('%s, ENCODING %L', options, encoding);
        CALL write_rows(format('SELECT repeat(%L, i), %1$L || ''"'' FROM generate_series(1, 120) i', sample),
                        options);
        CALL compare(format('COPY t FROM :input (%s, parallel 2)', options),
                     probe => 'SELECT DISTINCT b FROM t');
    END LOOP;
END $$;

CALL round_trip('UTF8', 'é€😀');
CALL round_trip('LATIN1', 'éÿ');
CALL round_trip('WIN1252', '€Œ');
CALL round_trip('EUC_JP', '表あ');
-- These have characters whose second byte is a backslash or a bar.
CALL round_trip('SJIS', 'ポソ表');
CALL round_trip('BIG5', '許功');
CALL round_trip('GB18030', '😀乗');

-- The client's encoding is the default.
CALL write_bytes('\x955c09835c0a');
SET client_encoding = SJIS;
CALL compare('COPY t FROM :input (parallel 2)', probe => 'SELECT ascii(a), ascii(b) FROM t');
RESET client_encoding;

-- Invalid bytes, NUL, a character cut short, and one that has no equivalent.
CALL write_bytes('a\011b\012a\011\377\012');
CALL compare('COPY t FROM :input (parallel 2)');
CALL write_bytes('a\011b\012a\011\000\012');
CALL compare('COPY t FROM :input (parallel 2)');
CALL compare($$COPY t FROM :input (ENCODING 'LATIN1', parallel 2)$$);
CALL write_bytes('a\011b\012a\011\342');
CALL compare('COPY t FROM :input (parallel 2)');
CALL compare($$COPY t FROM :input (ENCODING 'SJIS', parallel 2)$$);
CALL write_bytes('a\011b\012a\011\201\012');
CALL compare($$COPY t FROM :input (ENCODING 'WIN1252', parallel 2)$$);

-- An earlier bad row comes first, and nothing after the end marker counts.
CALL write_bytes('short\012a\011\377\012');
CALL compare('COPY t FROM :input (parallel 2)');
CALL write_bytes('a\011b\012\\.\012\377');
CALL compare('COPY t FROM :input (parallel 2)');
