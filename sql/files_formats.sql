-- dialect auto recognises JSON, and verifies what it has to guess about its strings.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

-- This style leaves the order of day and month open.
SET DateStyle = 'ISO, YMD';
CALL make_targets('id int, day date, amount numeric');
CALL load_text(E'{"id": 1, "day": "2024-01-31"}\n{"amount": 1.5}\n', 'dialect auto');
CALL load_bytes(gzip(utf16(E'[\r\n  {\r\n    "id": 1\r\n  }\r\n]\r\n')), 'dialect auto');
CALL load_text('{"id": 1, "x": 2}', 'dialect auto, extra_fields ignore');
CALL load_text(E'{"day": "31/01/2024", "amount": "1.234,5"}\n{"day": "13/04/2024", "amount": 1.5}\n', 'dialect auto');
CALL load_text(E'{"day": "03/04/2024"}\n', 'dialect auto');
CALL load_text(E'{"day": "03/04/2024"}\n{"day": "31/01/2024"}\n', $$format 'json', dialect auto, on_error reject$$);
CALL load_text(E'{"day": "03/04/2024"}\n', $$dialect auto, date_format 'DD/MM/YYYY'$$);

-- Rows that merely begin with a document are not JSON.
CALL make_targets('doc jsonb, n int');
CALL load_text(E'{"a": 1}\t1\n{"a": 2}\t2\n', $$dialect auto, FORMAT text$$);
CALL load_text(E'{}\t1\n{}\t2\n', 'dialect auto');

-- One column takes its key if there is one. Else it takes the documents, unless they may be in text format.
CALL make_targets('doc jsonb');
CALL load_text(E'{"doc": 1}\n', 'dialect auto');
CALL load_text('[{"a": 1, "b": 2}, {"a": 3}]', 'dialect auto');
CALL load_text('{"a": "say \"x\"", "b": 2}', 'dialect auto');
CALL load_text('{"a": "C:\\new", "b": 2}', 'dialect auto');
CALL put('input.jsonl', utf8('{"a": "C:\\new", "b": 2}'));
CALL load_from('input.jsonl', 'dialect auto');
CALL load_text(E'{"a": "one\\\\ntwo"}\n\\N\n', 'dialect auto');
CALL load_text(E'{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', 'dialect auto');
CALL load_text(E'{"a": 1, "b": 2}\n', 'dialect auto, records false');
