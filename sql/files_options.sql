-- The options for untidy lines, fields and numbers.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets($$id int DEFAULT nextval('counter'), n int, s text DEFAULT 'none'$$);
\set ns '(n, s)'
-- Skipped lines are physical ones, whatever their quotes and ends, and they count in errors.
CALL load_text(E'a "title\r\n\\.\r\r1,a\n', 'FORMAT csv, skip_lines 3', :'ns');
CALL load_text(E'title\nn,s\n1,a\nx,b\n', 'FORMAT csv, skip_lines 1, HEADER match', :'ns');
CALL load_text(E'1\ta\n', 'skip_lines 5', :'ns');
CALL load_text(E'1\ta\n', 'skip_lines 0', :'ns');

CALL load_text(E'1,a,x,"y\nz"\n2,b\n3,c,\n', 'FORMAT csv, extra_fields ignore', :'ns');
CALL load_text(E'1,a,x\n2\n', 'FORMAT csv, extra_fields ignore', :'ns');
CALL load_text(E'1,a,"x\n2,b\n', 'FORMAT csv, extra_fields ignore', :'ns');
CALL load_text(E'1\n2,b\n\n', 'FORMAT csv, missing_fields pad', :'ns');
CALL load_text(E'1\n2,b,x\n', 'FORMAT csv, missing_fields pad, extra_fields error', :'ns');
CALL load_text(E'n,s,\n1,a,\n2,b\n3,,\n', 'FORMAT csv, HEADER match, trailing_delimiter', :'ns');
CALL load_text(E'1\ta\t\n2\tb\tx\n', 'trailing_delimiter true', :'ns');
CALL load_text(E'1,a,,\n', 'FORMAT csv, trailing_delimiter', :'ns');

-- A blank line takes no value from a sequence. Within quotes it is data.
CALL load_text(E'\n1,a\n\n  \n,\n , ,,\n2,"b\n\nc"\n,""\n ', 'FORMAT csv, blank_lines skip', :'ns');
CALL load_text(E'\r\n,\r\nn,s\r\n\r\n1,a\r\n\r\nx,b\r\n', 'FORMAT csv, blank_lines skip, HEADER match', :'ns');
CALL load_text(E'\t\n\\N\t\\N\n', 'blank_lines skip', :'ns');
CALL load_text(E'1\n\n', 'FORMAT csv, blank_lines keep', '(n)');

CALL load_text(E'1,a\r\n2,b\n3,c\r4,"d\r\ne"\r\n', $$FORMAT csv, line_ends 'any'$$, :'ns', $$WHERE s <> E'd\r\ne'$$);
CALL load_text(E'1,"a\r\nb\nc\rd"\r2,b\r\nx,c\n', $$FORMAT csv, line_ends 'any'$$, :'ns');
CALL load_text(E'1\ta\r2\tb\r\n\\.\nignored', $$line_ends 'any'$$, :'ns');
CALL load_text(E'1\ta\n\r2\tb\r\r\n', $$line_ends 'any', blank_lines skip$$, :'ns');
CALL load_text(E'1\ta\n2\tb\r\n', 'line_ends strict', :'ns');

-- Separators apply to numbers and their domains, and to nothing else.
CREATE DOMAIN price AS numeric(8, 2);
CALL make_targets('i bigint, p price, f float8, s text');
\set german 'DELIMITER '';'', decimal_separator '','', thousands_separator ''.'''
CALL load_text(E'1.234.567;-1.234,567;1,5e3;1.234,5\n12; ,5 ;NaN;,\n\\N;\\N;-Infinity;\\N\n', :'german');
CALL load_text(E'"1,234","1,234.5","12,34,567.5",a\n', $$FORMAT csv, thousands_separator ','$$);
CALL load_text(E'1\u00A0234\t1\u00A0234,5\t2\ta\n', $$thousands_separator U&'\00A0', decimal_separator ','$$);
CALL load_text(E'1''234\t1''234.5\t2\ta\n', $$thousands_separator ''''$$);
-- A separator out of place is refused, and errors in the context show the value as it was written.
CALL load_text(E'1;1.5;1;a\n', :'german');
CALL load_text(E'1;1.234;1;a\n', $$DELIMITER ';', decimal_separator ','$$);
CALL load_text(E'1;1.234.567,8;1;a\n', :'german');

-- FREEZE, and a condition on a generated column, which most servers refuse.
CREATE TABLE plain (n int, twice int GENERATED ALWAYS AS (2 * n) STORED);
CALL write_bytes(E'0\n1\n');
BEGIN;
TRUNCATE plain;
COPY plain FROM :input (FREEZE, skip_lines 1, parallel 2);
COMMIT;
COPY plain FROM :input (FREEZE, skip_lines 1, parallel 2);
SELECT result NOT LIKE 'COPY 2%' AS option_is_not_lost
FROM attempt('plain', format('COPY plain FROM %L (skip_lines 1, parallel 2) WHERE twice IS NULL OR n >= 0', :'input_path'));
TABLE plain;

-- Bad values.
SELECT options, (attempt('t', format('COPY t FROM %L (%s, parallel 2)', :'input_path', options))).result
FROM unnest(ARRAY[
    'skip_lines -1', 'skip_lines 1.5', 'skip_lines many', 'skip_lines', 'skip_lines 99999999999999999999',
    'skip_lines 1, skip_lines 1', 'extra_fields pad', 'extra_fields', 'missing_fields ignore', 'blank_lines true',
    'line_ends (a, b)', 'invalid_bytes *', 'trailing_delimiter maybe', 'dialect excel', 'dialect',
    'header by_name, header', 'header, header by_name', $$decimal_separator ''$$, $$decimal_separator ',,'$$,
    $$decimal_separator '1'$$, $$decimal_separator 'é'$$, 'thousands_separator', $$thousands_separator '-'$$,
    $$thousands_separator '.'$$, $$thousands_separator ',', decimal_separator ','$$,
    'FORMAT binary, skip_lines 1', 'FORMAT binary, header by_name', 'FORMAT binary, dialect auto']) options
\g (format=unaligned tuples_only fieldsep=': ')
-- Any of them implies "parallel auto".
CALL make_targets('n int, by_worker boolean DEFAULT in_worker()');
CALL put('input.data', utf8(E'title\n1\n'));
SELECT result FROM attempt('t', format('COPY t (n) FROM %L (skip_lines 1)', :'input_path'));

-- HEADER match, where a name is null.
CALL make_targets('n int, s text');
CALL load_text(E'n,\n1,a\n', 'FORMAT csv, HEADER match', like_stock => true);

-- What stock COPY accepts, and cannot be combined with our options.
CALL write_bytes(E'1\ta\n');
SET parallel_copy.on_fallback = silent;
COPY as_view.t FROM :input (parallel 2, FREEZE, blank_lines skip);
COPY t FROM :input (parallel 2, convert_selectively (n), blank_lines skip);
SET parallel_copy.on_fallback = error;
COPY t FROM :input (parallel 2, convert_selectively (n));
