-- json and jsonb are stored as their input functions store them, and what those refuse is refused.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/decoders.psql

CREATE TABLE documents (doc text);
INSERT INTO documents VALUES ('{}'), ('[]'), ('[[], {}, [[{}]]]'), ('1'), ('"a"'), ('null'), (' {} '), ('{}{}'), ('[1]]'),
    ('{"b": 1, "a": [true, false, null], "ab": {"": ""}, "é": "ü", "zz": 0}'), (E'{ "a"\t:\n"x" ,\r"b" : [ 1 , "y" ] }'),
    ('{"a": 1, "b": 2, "a": {"a": 3, "a": 4}}'), ('{"a": 1e999999, "a": 1}'), ('{"a": "\u0000", "a": 1}'),
    ('{"\u0061": 1, "a": 2, "\"": "\\", "\/": "\b\f\n\r\t"}'), ('["\u00e9\ud83d\ude00\u20AC"]'), ('["\ud83d"]'),
    ('["\ude00"]'), ('["\ud83d\u0041"]'), ('["\ud83d\ud83d"]'), ('{"\u0000": 1}'), ('["a": 1]'), ('[1: 1]'),
    ('[0, -0, -0.0, 1.50, 10000, 1e5, 1E+2, 1.5e-3, 0e0]'), ('[1e-70, 1e300]'), ('[01]'), ('[1.]'), ('[.5]'), ('[+1]'),
    ('[123456789012345678901234567890.123456789012345678901234567890]'), ('["a", 1, "bc", 2.5, "def", [3], "g", {}]'),
    (repeat('[', 64) || repeat(']', 64)), (repeat('[', 200) || repeat(']', 200));
-- Scalars, and what would be one or more of them between brackets.
INSERT INTO documents VALUES ('true'), ('false'), ('-0.50'), ('1e3'), ('""'), ('"\u00e9\n"'), ('"\u0000"'), (E' 1\t'),
    (E'\n"a" '), (''), (' '), ('1,2'), ('1,'), ('1],[2'), ('1]'), ('[1'), ('"a'), ('"a": 1'), ('1 2'), ('nul'), ('01'),
    (to_json(noise(1, 200)));
-- Every 32nd entry holds an offset. Long documents outgrow a tuple, the room for a row, and the decoder's limit.
INSERT INTO documents SELECT json_object_agg(noise(i, i % 7), i) FROM generate_series(10, 130, 3) n, generate_series(1, n) i
GROUP BY n;
INSERT INTO documents SELECT '[' || repeat('1,', n) || '1]' FROM unnest('{8, 9, 31, 32, 160, 170, 4000, 100000, 600000}'::int[]) n;
SELECT array_agg(doc) AS documents FROM documents \gset
CALL check_type('jsonb', :'documents', E'{}[]",:\\ \t\f\v01.e-utn');
CALL check_type('json', :'documents', E'{}[]",:\\ \t\f\v01.e-utn');

-- Together, the values of a row are many times as large as its text.
SELECT format('CREATE TABLE t (%s)', string_agg('c' || i || ' jsonb', ', ')) AS wide FROM generate_series(1, 26) i \gset
:wide;
CALL write_rows('SELECT ' || repeat('v, ', 25) || $$v FROM generate_series(1, 150, 7) n, format('[%s1]', repeat('1,', n)) v$$);
CALL compare('COPY t FROM :input (parallel 1)', shown => 'code');
DROP TABLE t;

CREATE TABLE t (doc jsonb);
CALL compare('COPY t FROM :input (parallel 1)', E'{"a": 1}\n{"a": tru}\n');
CALL compare('COPY t FROM :input (parallel 1)', E'["\\xff"]\n');
CALL write_rows($$SELECT '\x025b5d'::bytea$$, 'FORMAT binary');
CALL compare('COPY t FROM :input (FORMAT binary, parallel 1)');
