-- Patterns of file names.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets($$id int DEFAULT nextval('counter'), n int, s text DEFAULT 'none'$$);
-- The order is that of the names' bytes. Each file has its own packing, mark, line ends and end marker.
CALL put('order-b', utf16(E'5\te\r\n'));
CALL put('order-2', gzip(utf8(E'3\tc\n\\.\nignored\n')));
CALL put('order-10', utf8(E'1\ta\n2\tb'));
CALL put('order-3', '');
CALL put('order-C', zstd(utf8(E'4\td\r')));
CALL load_from('order-*', columns => '(n, s)');
CALL load_from('order-?', columns => '(n, s)');
CALL load_from('order-[0-9]*', 'skip_lines 1', '(n, s)');
CALL load_from('order-*', 'HEADER', '(n, s)');
CALL load_from('order-[3]');
CALL load_from('absent-*');
CALL load_from('absent/*');
-- A file of that very name wins.
CALL put('order-*', utf8(E'7\t8\texact\n'));
CALL load_from('order-*');

-- Each header maps its own file.
CALL put('named-1', utf8(E'n,s\n1,a\n2,b\n'));
CALL put('named-2', utf8(E'S,id\nc,100\n'));
CALL put('named-3', '');
CALL put('named-4', utf8(E'id,n,s\n'));
CALL put('named-5', gzip(utf8(E'n\n4\n5\n')));
CALL load_from('named-*', 'FORMAT csv, header by_name');
CALL load_from('named-[345]', 'FORMAT csv, header by_name');
CALL load_from('named-*', 'FORMAT csv, header by_name', condition => 'WHERE id % 2 = 0');
CALL load_from('named-*', 'dialect auto');
CALL load_from('named-[12]', 'FORMAT csv, HEADER match', '(n, s)');

-- An error names the file and its own line, and the earliest is reported.
CALL put('named-6', utf8(E's,n\n"two\nlines",6\nf,six\n'));
CALL put('named-7', utf8(E'n\nseven\n'));
CALL load_from('named-*', 'FORMAT csv, header by_name');
CALL put('named-6', 's\012a\012\200\012');
CALL load_from('named-*', 'FORMAT csv, header by_name');
CALL put('named-6', utf8(E's\n"open\n'));
CALL load_from('named-*', 'FORMAT csv, header by_name');
CALL put('named-6', utf8(E'n,colour\n'));
CALL load_from('named-*', 'FORMAT csv, header by_name');
CALL put('named-6', substr(gzip(utf8(E'n\n6\n')), 1, 20));
CALL load_from('named-[1-6]', 'FORMAT csv, header by_name');
CALL put('late-1', utf8(E'1\t1\ta\n'));
CALL put('late-2', 'PGDMP\001');
CALL load_from('late-*');

-- One dialect must suit all files. What only some of them need is taken up.
CALL put('auto-1', utf8(E'n;s\n1;a\n'));
CALL put('auto-2', utf8(E's;n\r\nb;2\n\nc;3\n'));
CALL load_from('auto-*', 'dialect auto');
CALL put('auto-3', utf8(E'n,s\n4,d\n'));
CALL load_from('auto-*', 'dialect auto');
CALL put('quote-1', utf8(E'n,s\n1,"a \\"b\\", c"\n'));
CALL put('quote-2', utf8(E'n,s\n2,plain\n'));
CALL load_from('quote-*', 'dialect auto');
CALL put('quote-3', utf8(E'n,s\n3,"a ""b"", c"\n'));
CALL load_from('quote-*', 'dialect auto');
CALL put('quote-1', utf8(E'n,s\n1,''a, b''\n2,''c, d''\n'));
CALL load_from('quote-*', 'dialect auto');
CREATE TABLE prices (n int, price numeric);
CALL put('price-1', utf8(E'n;price\n1;1.5\n'));
CALL put('price-2', utf8(E'n;price\n2;2,5\n'));
\set VERBOSITY terse
SELECT current_setting('test.directory') || 'price-*' AS prices \gset
COPY prices FROM :'prices' (dialect auto, parallel 2);
\set VERBOSITY default

-- Binary files.
CALL write_rows($$VALUES (1, 'a'), (2, NULL)$$, 'FORMAT binary');
CALL put('binary-1', pg_read_binary_file(:input));
CALL put('binary-2', lz4(pg_read_binary_file(:input)));
CALL load_from('binary-*', 'FORMAT binary', '(n, s)');
CALL put('binary-3', substr(pg_read_binary_file(:input), 1, 40));
CALL load_from('binary-*', 'FORMAT binary', '(n, s)');
CALL put('binary-3', 'text');
CALL load_from('binary-*', 'FORMAT binary', '(n, s)');

-- Keys and foreign keys are checked across files, late, and still with the right line.
CREATE TABLE keyed (n int PRIMARY KEY, up int REFERENCES keyed);
CALL put('keys-1', utf8(E'n,up\n1,3\n2,1\n'));
CALL put('keys-2', utf8(E'up,n\n1,3\n'));
\set load 'COPY keyed FROM ''' :directory 'keys-*'' (FORMAT csv, header by_name, parallel 2)'
SELECT result FROM attempt('keyed', :'load') \gset
\echo :result
CALL put('keys-3', utf8(E'n\n4\n2\n'));
SELECT result FROM attempt('keyed', :'load') \gset
\echo :result

-- Only regular files may match, and only a statement with the option has patterns.
SELECT result FROM attempt('t', 'COPY t FROM ''pg_xac?'' (parallel 2)');
SELECT result FROM attempt('t', 'COPY t FROM ''pg_xac?''');

-- The role is that for any file, and without it nothing is learnt about the names.
CREATE ROLE regress_reader;
GRANT ALL ON keyed, counter TO regress_reader;
CALL put('keys-3', '');
SET ROLE regress_reader;
SELECT left(result, 5) FROM attempt('keyed', :'load');
SELECT left(result, 5) FROM attempt('keyed', 'COPY keyed FROM ''absent-*'' (parallel 2)');
RESET ROLE;
GRANT pg_read_server_files TO regress_reader;
SET ROLE regress_reader;
SELECT result FROM attempt('keyed', :'load');
RESET ROLE;
DROP OWNED BY regress_reader;
DROP ROLE regress_reader;

-- The binary header of a pattern's later file: with an extension, cut short, and with unknown flags.
CALL make_targets('n int, s text');
\set signature '\\x5047434f50590aff0d0a00'
\set row '0002 00000004 00000001 00000001 61 ffff'
CALL put('header-1', (:'signature' || '00000000 00000000' || :'row')::bytea);
CALL put('header-2', (:'signature' || '00000000 00000003 aabbcc' || :'row')::bytea);
CALL load_from('header-*', 'FORMAT binary');
CALL put('header-2', (:'signature' || '00000000 00000003 aa')::bytea);
CALL load_from('header-*', 'FORMAT binary');
CALL put('header-2', (:'signature' || '0000')::bytea);
CALL load_from('header-*', 'FORMAT binary');
CALL put('header-2', (:'signature' || '00020000 00000000' || :'row')::bytea);
CALL load_from('header-*', 'FORMAT binary');

-- A pattern that matches a link to nothing.
\set link 'ln -sf absent ' :directory 'link-1'
COPY (SELECT WHERE false) TO PROGRAM :'link';
CALL load_from('link-*');
\set unlink 'rm ' :directory 'link-1'
COPY (SELECT WHERE false) TO PROGRAM :'unlink';
