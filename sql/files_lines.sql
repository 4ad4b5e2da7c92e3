-- The options that say what is no data, and where a field ends.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets('id bigint DEFAULT nextval(''counter''), n int, s text');
\set ns '(n, s)'

-- skip_footer counts rows that are not blank, in each file.
CALL load_text(E'1,a\n2,"b\nc"\nTotal,3\n\n"End\nof file"\n\n', 'FORMAT csv, skip_footer 2', :'ns');
CALL load_text(E'n\ts\n1\ta\n(1 row)', 'HEADER match, skip_footer 1', :'ns');
CALL load_text(E'n\ts\n1\ta\n', 'HEADER match, skip_footer 5', :'ns');
-- A quote that swallows rows is not dropped with the footer.
CALL load_text(E'1,a\n2,5" nail\n3,c\nend\n', 'FORMAT csv, skip_footer 1', :'ns');
CALL put('footer-1', utf8(E'1,a\n2,b\nend\n'));
CALL put('footer-2', utf8(''));
CALL put('footer-3', gzip(utf8(E'3,c\nend\n')));
CALL load_from('footer-*', 'FORMAT csv, skip_footer 1', :'ns');
CALL put('footer-4', '\351');
CALL load_from('footer-*', 'FORMAT csv, skip_footer 1', :'ns');

-- Padding makes no row of a note.
CALL load_text(E'1,a\n2\n', 'FORMAT csv, missing_fields pad', :'ns');
CALL load_text(E'a,1\nb\nc,3\n\nEnd of report\n', 'FORMAT csv, missing_fields pad, blank_lines skip', '(s, n)');
CALL load_text(E'a,1\nb,2\nEnd of the report\n', 'FORMAT csv, missing_fields pad', '(s, n)');
CALL load_text(E'a,1\nb,2\nEnd of the report\n', 'FORMAT csv, missing_fields pad, skip_footer 0', '(s, n)');

-- A comment may hold anything, counts as a line, and takes no value from a sequence.
CALL load_text(E'# it''s 5" long\ns,n\n#\n"a\n# b",1\r\n# end', $$FORMAT csv, header by_name, comment '#', line_ends mixed$$);
CALL load_text(E'-- C:\\\n-1\ta\n--\n-\tb\n', $$comment '--'$$, :'ns');
CALL load_text(E'1,a\nend\n# one more\n', $$FORMAT csv, comment '#', skip_footer 1$$, :'ns');

CALL load_text(E'1~|~a~b|~~|~\n2~|~"c~|~d"\n~|~\n', $$FORMAT csv, DELIMITER '~|~', trailing_delimiter$$, :'ns');
CALL load_text(E's¦n\na\\¦b¦1\n\\N¦2\n', $$DELIMITER '¦', header by_name$$);
CALL load_text(E'1|||a\n||\n|\n', $$DELIMITER '||', blank_lines skip$$, :'ns');

CALL load_text(E'1,5" nail\n2,"a ""b"", c" \n3,6" nail\n', 'FORMAT csv, stray_quotes keep', :'ns');
CALL load_text(E'1,5" nail\nx,6" nail\n', 'FORMAT csv, stray_quotes keep', :'ns');
CALL load_text(E'1,a\n2,"Big" nail\n', 'FORMAT csv, stray_quotes keep', :'ns');
CALL load_text(E'1<>a>"b"\n', $$FORMAT csv, stray_quotes keep, DELIMITER '<>'$$, :'ns');

-- trim comes before the markers of NULL, and neither looks inside quotes.
CALL load_text(E' 1 ,\t" a, b " \n  ,  \nNA, NA\n2,"NA"\n-,n/a\n', $$FORMAT csv, trim, null_if ('NA', '-')$$, :'ns');
CALL load_text(E' 1 \t a\\ \n\t \\N \n', $$trim true, null_if ('')$$, :'ns');
CALL load_text(E'"NA",NA\n', $$FORMAT csv, null_if 'NA', FORCE_NULL (n), FORCE_NOT_NULL (s)$$, :'ns');

\t on
SELECT options || ': ' || result
FROM unnest(ARRAY['skip_footer -1', 'comment', $$comment '§'$$, $$comment E'\t'$$, $$comment '\'$$,
    $$FORMAT csv, DELIMITER '","'$$, $$DELIMITER E'|\n'$$, $$DELIMITER '|||||||||||||||||'$$,
    $$DELIMITER '||', DELIMITER '|'$$, 'stray_quotes true', 'null_if', format('null_if (%L)', repeat('x', 64)),
    'FORMAT binary, trim true']) options,
     attempt('t', format('COPY t FROM %L (%s)', :'input_path', options));
