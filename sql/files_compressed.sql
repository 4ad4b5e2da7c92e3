-- Compressed input.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets('n int, s text');
-- As the three programs write them, with checksums.
SELECT '\x1f8b080000000000000333e44c4c52c086b88c70ca0000abefa12834000000' AS gzip,
       '\x28b52ffd04587d00003831096162200a3202003d172cedb493a86838' AS zstd,
       '\x04224d186440a7150000005f31096162200300012f0a321a000150622061620a00000000fb2e1ea3' AS lz4 \gset
CALL load_bytes(:'gzip');
CALL load_bytes(:'zstd');
CALL load_bytes(:'lz4');

-- Several members, which may be empty or end within a row or a character.
CALL load_bytes(gzip('1\011a\0122\011\303') || gzip('') || gzip('\251\012') || gzip(''));
CALL load_bytes(zstd('1\011a\0122\011\303') || zstd('') || zstd('\251\012'));
CALL load_bytes(lz4('1\011a\0122\011\303') || lz4('\251\012'));
CALL load_bytes(gzip(''), 'HEADER');
-- A skippable frame comes first, as pzstd writes it.
CALL load_bytes('\x502a4d180200000000ff'::bytea || :'zstd'::bytea);
CALL load_bytes('\x502a4d180200000000ff'::bytea || :'lz4'::bytea);

-- Cut anywhere after the signature, a file loads nothing.
CREATE FUNCTION cut_at(content bytea, size int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL put('input.data', substr(content, 1, size));
    RETURN (attempt('t', format('COPY t FROM %L (parallel 0)', current_setting('test.input')))).result;
END $$;
SELECT DISTINCT cut_at(content, size) FROM unnest(ARRAY[:'gzip', :'zstd', :'lz4']::bytea[]) content,
    generate_series(4, length(content) - 1) size ORDER BY 1;
CALL load_bytes(:'gzip'::bytea || substr(:'gzip'::bytea, 1, 1));
CALL load_bytes(substr(zstd(utf8(E'1\ta\n2\tb\n')), 1, 14));

-- A wrong checksum, and bytes after the last member.
CREATE FUNCTION spoil(content bytea, from_end int) RETURNS bytea
    RETURN set_byte(content, length(content) - from_end, get_byte(content, length(content) - from_end) # 64);
CALL load_bytes(spoil(:'gzip', 8));
CALL load_bytes(spoil(:'zstd', 1));
CALL load_bytes(spoil(:'lz4', 1));
CALL load_bytes(:'gzip'::bytea || utf8(E'3\tplain\n'));
-- Damage that first shows as a bad row is still reported as damage, unlike a row that was bad before.
CALL load_bytes(set_byte(gzip(utf8(repeat(E'1\ta\n', 50))), 19, ascii('x')) || gzip(utf8(E'2\tb\n')));
CALL load_bytes(gzip(utf8(E'1\ta\nx\tb\n')));
-- An end marker does not hide the checksum.
CALL load_bytes(gzip(utf8(E'1\ta\n\\.\nignored\n')));
CALL load_bytes(spoil(gzip(utf8(E'1\ta\n\\.\nignored\n')), 8));

-- What cannot be read is named.
CALL load_bytes('\x377abcaf271c');
CALL load_bytes('\xd0cf11e0a1b11ae1');
CALL load_bytes('PAR1\025\004');
CALL load_bytes(gzip(:'gzip'));
-- A zstd frame that asks for a window of 2 GB.
CALL load_bytes('\x28b52ffd00a8210000310961 0a');

-- Text may begin as they do.
CALL load_text(E'PAR1\nBZh9\n', columns => '(s)');
CALL load_text('PK', columns => '(s)');

-- xz and bzip2, and a zip archive of two members.
CALL load_bytes('\xfd377a585a000004e6d6b4460200210116000000742fe5a30100033109610a00da3b39f60087c2fe00011c046f2c9cc1'
    '1fb6f37d010000000004595a');
CALL load_bytes('\x425a68393141592653596a0056be00000149000030200020002000219a68334d32bc5dc914e14241a8015af8');
CALL load_bytes('\x504b030414000000000000002100afc831fa040000000400000001000000613109610a504b0304140000000000000021'
    '008234a9c3040000000400000001000000623209620a504b0102140314000000000000002100afc831fa040000000400'
    '000001000000000000000000000080010000000061504b01021403140000000000000021008234a9c304000000040000'
    '0001000000000000000000000080012300000062504b050600000000020002005e000000460000000000');

-- The binary format.
CALL write_rows($$VALUES (1, 'a'), (2, NULL)$$, 'FORMAT binary');
SELECT pg_read_binary_file(:input) AS rows \gset
CALL load_bytes(gzip(:'rows'), 'FORMAT binary');
CALL load_bytes(zstd(substr(:'rows'::bytea, 1, 5)) || zstd(substr(:'rows'::bytea, 6)), 'FORMAT binary');
CALL load_bytes(spoil(gzip(:'rows'), 8), 'FORMAT binary');
CALL load_bytes(lz4(:'rows'::bytea || 'x'::bytea), 'FORMAT binary');
CALL load_bytes(:'gzip', 'FORMAT binary');

-- A statement without the option reads the bytes as they are, even where a setting gives it workers.
SET parallel_copy.default_workers = 2;
SELECT result FROM attempt('t', format('COPY t FROM %L', :'input_path'));
