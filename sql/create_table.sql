-- create_table: the table holds every value of the input, and the input's names are never interpreted.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

-- Shows the table that a load creates and its first rows, or the error, and then undoes it.
CREATE PROCEDURE create_from(name text, options text, columns text = '') LANGUAGE plpgsql AS $$
DECLARE
    outcome record := attempt('(SELECT * FROM fresh LIMIT 4)', format('COPY fresh %s FROM %L (%s, create_table true, parallel 2)',
                              columns, current_setting('test.directory') || name, options));
BEGIN
    RAISE INFO '%', concat_ws(E'\nhint: ', outcome.result, outcome.hint);
    ASSERT to_regclass('fresh') IS NULL;
END $$;
CREATE PROCEDURE create_with(content text, options text, columns text = '') LANGUAGE plpgsql AS $$
BEGIN
    CALL put('input.data', utf8(content));
    CALL create_from('input.data', options, columns);
END $$;

-- Types
CALL create_with(E'i,n,b,d,ts,tz,t,u,e\n1,1.50,true,2024-01-31,2024-01-31,2024-01-31T10:00Z,10:00:00,'
                 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,\n"2",3,FALSE,,2024-01-31 10:00,,,,\n', 'FORMAT csv, HEADER');
CALL create_with(E'zip,phone,big,quoted,spaced\n007,+44,99999999999999999999,"", 1\n1,2,3,4,5\n', 'FORMAT csv, HEADER');
CALL create_with(E'a\tb\n1\t\\N\n\\N\t\n', 'HEADER');
CALL create_with(E'a;b;c\n1.234,5;NA;31.01.2024\n2;3;01.02.2024\nTotal;;\n\n',
                 $$FORMAT csv, HEADER, DELIMITER ';', decimal_separator ',', thousands_separator '.', null_if ('NA'),
                   date_format 'DD.MM.YYYY', skip_footer 1$$);

-- An odd value counts wherever it lies, also in a row that only an option lets in.
CALL create_with(E'a,b,c\n' || repeat(E'1,2,3\n', 100000) || E'007,2.5,3\n' || repeat(E'1,2,3\n', 100000) || E'1,2,x',
                 'FORMAT csv, HEADER');
CALL create_with(E'a,b\n1,2\n01\n1,02,3\n', 'FORMAT csv, HEADER, missing_fields pad, extra_fields ignore, skip_footer 0');
CALL create_with(E'a,b\n1,2\nbroken\n', 'FORMAT csv, HEADER, on_error reject');
CALL create_with(E'a,b\n1,2\nbroken\n', 'FORMAT csv, HEADER');

-- Names
CALL create_with(E'"a"" int); DROP TABLE audit; --",Select, Größe ,,' || repeat('é', 40) || E'\n1,2,3,4,5\n', 'FORMAT csv, HEADER');
CALL create_with(E',v,' || repeat('é', 40) || E'\n0,5,6\n1,7,8\n', 'FORMAT csv, header by_name');
CALL create_with(E'a,a\n1,2\n', 'FORMAT csv, HEADER');
CALL create_with(E'xmin\n1\n', 'FORMAT csv, HEADER');
CALL create_with(E'xmin,b\n1,x\n', 'FORMAT csv, HEADER', '(west, label)');
CALL create_with(E'1,x\n', 'FORMAT csv', '(west, label)');
CALL create_with(E'1,x\n', 'FORMAT csv');
CALL create_with('', 'FORMAT csv, HEADER');
CALL create_with('', 'FORMAT binary');
CALL create_with(repeat('c,', 1600) || 'c', 'FORMAT csv, HEADER');

-- Patterns
CALL put('new-1.csv', gzip(utf8(E'id,Price\n1,2\n')));
CALL put('new-2.csv', utf16(E'price,note,ID\r\n2.5,x,2\r\n'));
CALL create_from('new-*.csv', 'FORMAT csv, header by_name');
CALL create_from('new-*.csv', 'FORMAT csv, HEADER');

-- dialect auto. This style leaves the order of day and month open.
SET DateStyle = 'ISO, YMD';
CALL create_with(E'Sales\n\nday;sum;host\n31.01.2024;1.234,50;10.100.200.250\n01.02.2024;2,5;10.100.200.251\n\n', 'dialect auto');
CALL create_with(E'day,list\n03/04/2024,"1,5"\n', 'dialect auto');
CALL create_with(E'id\tlist\n1\t1,2\n', 'dialect auto');
CALL create_with(E'Ada,5\nBob,6\n', 'dialect auto');
CALL create_with(E'Ada,5\nBob,6\n', 'dialect auto, HEADER false', '(name, age)');
CALL create_with(E'region,2023,2024\nNorth,5,6\n', 'dialect auto, header by_name');

-- JSON
CALL create_with('{"i": 1, "n": 1, "s": "1", "mixed": 1, "at": "2024-01-31T10:00:00Z", "none": null}
{"n": 1e30, "i": -5, "mixed": "1", "tags": ["a"], "ok": true, "caf\u00e9": "x\ny", "I": 0.1234567890123456789012}', $$format 'json'$$);
CALL create_with('[' || repeat('{"a": 1, "b": 2},', 50000) || '{"a": 1.5, "c": "late"}]', 'dialect auto');
CALL create_with(E'{"a": 1}\n{"a": \n{"a": 2}\n', $$format 'json', on_error reject$$);
CALL create_with(E'{"a": 1}\n[2]\n', $$format 'json', records false$$);
CALL create_with(E'{"a": 1}\n', $$format 'json', records false$$, '(doc)');
CALL create_with('[]', $$format 'json'$$);

-- From the client and a program. A table that is there is loaded as it is.
COPY fresh FROM STDIN (FORMAT csv, HEADER, create_table true);
id,name
1,Ada
\.
COPY fresh FROM PROGRAM 'printf "x,y\n007,Bob\n"' (FORMAT csv, HEADER, create_table true);
TABLE fresh;
COPY pg_temp.staged FROM STDIN (format 'json', create_table true);
{"id": 1}
\.
TABLE staged;
COPY nowhere.fresh FROM PROGRAM 'false' (FORMAT csv, HEADER, create_table true);
COPY failed FROM PROGRAM 'echo a; echo 1; false' (FORMAT csv, HEADER, create_table true);
COPY absent FROM PROGRAM 'false' (FORMAT csv, HEADER, create_table false);

-- The table is the caller's, who needs the right to create it before anything is read.
CREATE ROLE regress_creator IN ROLE pg_execute_server_program;
SET ROLE regress_creator;
COPY test.mine FROM PROGRAM 'false' (FORMAT csv, HEADER, create_table true);
RESET ROLE;
GRANT CREATE ON SCHEMA test TO regress_creator;
SET ROLE regress_creator;
\set VERBOSITY sqlstate
COPY test.mine FROM :input (FORMAT csv, HEADER, create_table true);
\set VERBOSITY default
BEGIN READ ONLY;
COPY test.mine FROM PROGRAM 'false' (FORMAT csv, HEADER, create_table true);
ROLLBACK;
COPY test.mine FROM PROGRAM 'echo a' (FORMAT csv, HEADER, create_table true);
RESET ROLE;
SELECT relowner::regrole FROM pg_class WHERE oid = 'mine'::regclass;
DROP OWNED BY regress_creator;
DROP ROLE regress_creator;
