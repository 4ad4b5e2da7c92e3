-- The option "dialect auto".
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets('id int, name text, price numeric, day date');
\set auto 'dialect auto'
-- Each of these holds the same two rows.
CALL load_text(E'1,Ann,1.5,2024-03-04\n2,"Lee, B",1234.25,2024-12-31\n', :'auto');
CALL load_text(E'id,name,price,day\r\n1,Ann,1.5,2024-03-04\r\n2,"Lee, B",1234.25,2024-12-31', :'auto');
CALL load_text(E'id;name;price;day\n1;Ann;1,5;2024-03-04\n2;Lee, B;1.234,25;2024-12-31\n', :'auto');
CALL load_text(E'1|Ann|1.5|2024-03-04|\n2|Lee, B|1234.25|2024-12-31|\n', :'auto');
CALL load_bytes(utf16(E'id\tname\tprice\tday\r\n1\tAnn\t1.5\t2024-03-04\r\n2\tLee, B\t1,234.25\t2024-12-31\r\n'), :'auto');
CALL load_text(E'sep=;\n1;Ann;1.5;2024-03-04\n2;Lee, B;1234.25;2024-12-31\n', :'auto');
CALL load_text(E'Sales,,,\n,,,\nDay, Price ,NAME,id\n2024-03-04,1.5,Ann,1\n2024-12-31,1234.25,"Lee, B",2\n,,,\n', :'auto');
CALL load_text(E'Nr,Kunde,Preis,Tag\n1,Ann,1.5,2024-03-04\n2,"Lee, B",1234.25,2024-12-31\n', :'auto');
CALL load_text(E'# exported\n1,Ann,1.5,2024-03-04\r\n\n2,"Lee, B",1234.25,2024-12-31\r', :'auto');
CALL load_text(E'1,''Ann'',1.5,2024-03-04\n2,''Lee, B'',1234.25,2024-12-31\n', :'auto');
CALL load_bytes(gzip(utf8(E'"1","Ann","1.5","03/04/2024"\n"2","Lee, B","1,234.25","12/31/2024"\n')), :'auto');

-- Backslashes before quotes, COPY's own text format, fewer columns, and no rows.
CALL load_text(E'1,"5\\" disk, old",1.5,2024-03-04\n', :'auto');
CALL load_text(E'1\ta\\tb\t\\N\t2024-03-04\n2\t\\N\t2.5\t\\N\n', :'auto');
CALL load_text(E'name;id\nAnn;1\n', :'auto');
CALL load_text(E'Ann;1\n', :'auto', '(name, id)');
CALL load_text(E'id;name;price;day\n', :'auto');
CALL load_text('', :'auto');

-- The notice's options load the same without it.
\set untidy 'Sales\n\nname;id;price;\r\nAnn;1;1.234,5;\n\n'
CALL load_text(:'untidy', :'auto');
CALL load_text(:'untidy', $$format csv, delimiter ';', skip_lines 2, header by_name, trailing_delimiter true,
    blank_lines skip, line_ends 'any', decimal_separator ',', thousands_separator '.'$$);

-- Options that are given win.
CALL load_text(E'name,id\n1,Ann\n', 'dialect auto, HEADER true', '(id, name)');
CALL load_text(E'id;name\n1;Ann\n', 'dialect auto, HEADER false', '(id, name)');
CALL load_text(E'1:Ann:n/a\n', $$dialect auto, DELIMITER ':', NULL 'n/a'$$, '(id, name, price)');
CALL load_text(repeat(E'1,noise\n', 150) || E'id;name\n1;Ann\n', 'dialect auto, skip_lines 150');
CALL load_text(E'id,colour,name\n1,red,Ann\n', 'dialect auto, extra_fields ignore');

-- Where two readings differ it stops, and what it asks for settles the matter.
CALL load_text(E'id;price\n1;1,234\n', :'auto');
CALL load_text(E'id;price\n1;1,234\n', $$dialect auto, decimal_separator ','$$);
CALL load_text(E'id;price\n1;1,234\n', $$dialect auto, thousands_separator ','$$);
CALL load_text(E'id;price\n1;1,5\n2;2.5\n', :'auto');
CALL load_text(E'id,day\n1,03/04/2024\n2,31/12/2024\n', :'auto');
CALL load_text(E'id,day\n1,03.04.2024\n', :'auto');
SET DateStyle = 'ISO, DMY';
CALL load_text(E'id,day\n1,03/04/2024\n2,31/12/2024\n', :'auto');
SET DateStyle = 'ISO, MDY';
CALL load_text(E'id,colour,name\n1,red,Ann\n', :'auto');
CALL load_text(E'name,price\nAnn,1.5\nLee,2.5\nTotal,4.0\n', :'auto');
CALL load_text(E'id, name\n1, Ann\n2, Lee\n', :'auto');
CALL load_text(E'id,name\n1,"=""007"""\n2,="008"\n', :'auto');
CALL load_bytes('id,name\0121,Jos\351\012', :'auto');

CALL make_targets('city text, country text');
CALL load_text(E'Country;City\nFrance;Paris\n', :'auto');
CALL load_text(E'Paris,France\nRome,Italy\n', :'auto');
CALL load_text(E'Stadt,Vorwahl\nParis,33\nRome,39\n', :'auto');
CALL load_text(E'a,b;c\nd,e;f\n', :'auto');
CALL load_text(E'city,country\nParis,France\ncity,country\nRome,Italy\n', :'auto');
CALL load_text(E'Paris\n\nRome\n', :'auto', '(city)');

-- The numbers of one file of a pattern settle those of later ones.
CALL make_targets('id int, price numeric');
CALL put('prices-1', utf8(E'id;price\n1;1,5\n'));
CALL put('prices-2', utf8(E'id;price\n2;2,345\n'));
CALL load_from('prices-*', :'auto');
CALL load_from('prices-[2]', :'auto');
CALL put('prices-3', utf8(E'id;price\n3;3.456\n'));
CALL load_from('prices-*', :'auto');

-- The rest is detected under a given quote and escape.
CALL make_targets('n int, s text');
CALL load_text(E'n;s\n1;|a;^|b|\n', $$dialect auto, FORMAT csv, QUOTE '|', ESCAPE '^'$$);
