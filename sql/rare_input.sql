-- Uncommon input and statements that must be refused, or kept from workers.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets('n int, s text');
CALL load_text(E'n,\n1,a\n', 'FORMAT csv, HEADER match', like_stock => true);
CALL load_text(E'1\ta\n', $$ENCODING 'MULE_INTERNAL'$$);
CALL load_text(E'n;s\n1;|a;^|b|\n', $$dialect auto, FORMAT csv, QUOTE '|', ESCAPE '^'$$);
-- A zstd frame that asks for a window of 2 GB.
CALL load_bytes('\x28b52ffd00a8210000310961 0a');

-- The binary header of a pattern's later file: with an extension, cut short, and with unknown flags.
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

-- What stock COPY accepts, and cannot be combined with our options.
CALL write_bytes(E'1\ta\n');
SET parallel_copy.on_fallback = silent;
COPY as_view.t FROM :input (parallel 2, FREEZE, blank_lines skip);
COPY t FROM :input (parallel 2, convert_selectively (n), blank_lines skip);
SET parallel_copy.on_fallback = error;
COPY t FROM :input (parallel 2, convert_selectively (n));

-- A partition whose bound needs an unsafe function, and a sequence value under a cast.
CREATE FUNCTION unsafe(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN n; END';
CREATE TABLE parted (n int, s text) PARTITION BY LIST (unsafe(n));
CREATE TABLE part PARTITION OF parted FOR VALUES IN (1);
COPY part FROM :input (parallel 2);
CREATE SEQUENCE numbers;
CREATE TABLE labelled (n int, s text, label varchar DEFAULT 'no ' || nextval('numbers'));
COPY labelled (n, s) FROM :input (parallel 2);
TABLE labelled;
