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

-- Encodings of single bytes are converted by a table. Every byte of each: those with an equivalent in one
-- load, which also runs with the table in the leader, and each of the first few without in a load of its own.
SET parallel_copy.chunk_size = '1kB';
CREATE FUNCTION converts(byte bytea, encoding text) RETURNS boolean LANGUAGE plpgsql
    SET max_parallel_workers_per_gather = 0 AS $$
BEGIN
    RETURN convert_from(byte, encoding) IS NOT NULL;
EXCEPTION WHEN untranslatable_character THEN
    RETURN false;
END $$;
CREATE VIEW high_bytes AS
    SELECT encoding, byte, converts(byte, encoding)
    FROM (SELECT pg_encoding_to_char(conforencoding)::text AS encoding FROM pg_conversion
          WHERE contoencoding = pg_char_to_encoding('UTF8') AND pg_encoding_max_length(conforencoding) = 1) e,
         (SELECT set_byte('x', 0, code) AS byte FROM generate_series(128, 255) code) b;
SELECT count(DISTINCT encoding), count(*) FILTER (WHERE NOT converts) > 100 AS has_gaps FROM high_bytes;
DO $$
DECLARE
    each record;
    rows bytea;
    gap bytea;
    expected text;
BEGIN
    FOR each IN SELECT encoding, (array_agg(byte) FILTER (WHERE NOT converts))[:3] AS gaps,
                       string_agg(byte, '') FILTER (WHERE converts) AS dense,
                       string_agg(byte, 'some letters') FILTER (WHERE converts) AS sparse
                FROM high_bytes GROUP BY encoding LOOP
        rows := each.dense || '\011' || each.sparse || '\012' || each.sparse || '\011\012';
        CALL write_bytes(rows);
        CALL compare(format('COPY t FROM :input (ENCODING %L, parallel 2)', each.encoding), shown => 'nothing');
        expected := (SELECT array_agg(t ORDER BY a, b) FROM t);
        TRUNCATE t;
        PERFORM run_copy(format('COPY t FROM :input (ENCODING %L, invalid_bytes replace, parallel 2)', each.encoding), false);
        ASSERT expected = (SELECT array_agg(t ORDER BY a, b) FROM t)::text, each.encoding;
        FOREACH gap IN ARRAY coalesce(each.gaps, '{}') LOOP
            CALL write_bytes(rows || each.sparse || gap || rows);
            CALL compare(format('COPY t FROM :input (ENCODING %L, parallel 2)', each.encoding), shown => 'nothing');
        END LOOP;
    END LOOP;
END $$;

-- Workers convert a header, and the row that an error shows, which comes before a later byte without an equivalent.
ALTER TABLE t RENAME a TO "é";
CALL write_bytes('\351,b\012\200,"\012\214"\012');
CALL compare($$COPY t FROM :input (FORMAT csv, HEADER match, ENCODING 'WIN1252', parallel 2)$$, probe => 'TABLE t');
CALL write_bytes('\351,b\012\200,\214,\200\012\201,\012');
CALL compare($$COPY t FROM :input (FORMAT csv, ENCODING 'WIN1252', parallel 2)$$);

-- Chunks that are read twice, first to count the values that they draw.
ALTER TABLE t ADD id serial;
CALL write_rows($$SELECT repeat('€', i % 5), i FROM generate_series(1, 1000) i$$, $$ENCODING 'WIN1252'$$);
TRUNCATE t RESTART IDENTITY;
COPY t ("é", b) FROM :input (ENCODING 'WIN1252', blank_lines skip, parallel 2);
SELECT count(*), bool_and("é" = repeat('€', id % 5) AND b = id::text) FROM t;
ALTER TABLE t DROP id;

-- A row that is too large for the ring, between others.
SET parallel_copy.chunk_size = '64kB';
CALL write_rows($$VALUES ('€', 'é'), (repeat('€ab', 3000000), 'é'), ('é', '€')$$, $$ENCODING 'WIN1252'$$);
CALL compare($$COPY t FROM :input (ENCODING 'WIN1252', parallel 2)$$, probe => 'SELECT octet_length("é"), b FROM t');
