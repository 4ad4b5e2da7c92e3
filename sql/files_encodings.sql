-- Byte-order marks and invalid bytes.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets('n int, s text');
\set mark '\\357\\273\\277'
CALL load_bytes(:'mark'::bytea || utf8(E'1\té\n'));
CALL load_bytes(:'mark'::bytea || utf8(E'"n",s\n1,é\n'), 'FORMAT csv, HEADER match');
CALL load_bytes(:'mark');
CALL load_bytes(utf16(E'1\té€😀\r\n2\tਊ഍\r\n'));
CALL load_bytes(utf16(E'1\té€😀\r\n2\tਊ഍', big_endian => true));
CALL load_bytes(utf16(''));
CALL load_bytes(gzip(utf16(E'title\ns,n\n😀,1\n')), 'FORMAT csv, skip_lines 1, header by_name');
CALL load_bytes('\xfffe000031000000');
-- Only the first is a mark.
CALL load_bytes(:'mark'::bytea || :'mark'::bytea || 'a'::bytea, columns => '(s)', condition => 'WHERE length(s) <> 2');

-- Half a surrogate pair, and half a unit.
CALL load_bytes(utf16(E'1\ta\n2\t') || '\x3dd841000a00'::bytea);
CALL load_bytes(utf16(E'1\ta\n2\t') || '\x3dd841000a00'::bytea, 'invalid_bytes replace');
CALL load_bytes(utf16(E'1\ta\n2\tb') || '\x41'::bytea);

-- ENCODING wins over a mark, and a mark over client_encoding.
CALL load_bytes(:'mark'::bytea || 'a'::bytea, $$ENCODING 'LATIN1'$$, '(s)', like_stock => true);
CALL load_bytes(:'mark'::bytea || 'a'::bytea, $$ENCODING 'UTF8'$$, '(s)');
CALL load_bytes(utf16('a'), $$ENCODING 'UTF8'$$, '(s)', like_stock => true);
SET client_encoding = 'LATIN1';
CALL load_bytes(:'mark'::bytea || '1\011\303\251'::bytea, condition => 'WHERE s <> chr(233)');
RESET client_encoding;

CALL load_bytes('1\011a\377b\000c\0122\011\342\202\0123\011\360\237', 'invalid_bytes replace');
CALL load_bytes('1\011\303\251\012', 'invalid_bytes replace');
CALL load_bytes('1\011\200\201\012', $$invalid_bytes replace, ENCODING 'WIN1252'$$);
CALL load_bytes('1\011\202\240\202\0122\011b', $$invalid_bytes replace, ENCODING 'SJIS'$$);
CALL load_bytes('1\011a\0122\011\200\012', 'invalid_bytes error');
-- Lines that are skipped are not checked.
CALL load_bytes('\377\000\0121\011a\012', 'skip_lines 1');

-- An encoding that has no conversion to the database's.
CALL load_text(E'1\ta\n', $$ENCODING 'MULE_INTERNAL'$$);
