-- The earliest bad line is reported, whatever its fault and whoever finds it.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL CHECK (n >= 0));
-- 5000 good lines, but for those given by number.
CREATE FUNCTION lines(faults jsonb) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(coalesce(faults ->> i::text, i || ',1') || E'\n', '') FROM generate_series(1, 5000) i
$$;
\set load 'COPY t FROM :input (FORMAT csv, parallel 4)'

CALL compare(:'load', lines('{"1": "x,1"}'));
CALL compare(:'load', lines('{"5000": "5000,"}'));
CALL compare(:'load', lines('{"2500": "2500,-1", "2700": "x,1", "2900": "short"}'));
CALL compare(:'load', lines('{"2500": "x,1", "2501": "a\rb"}'));
CALL compare(:'load', lines('{"2500": "a\rb", "2501": "x,1"}'));
CALL compare(:'load', lines('{"1500": "1400,1", "3000": "1,1"}'));
CALL compare(:'load', lines('{"1500": "7,1", "4500": "x,1"}'));
CALL compare(:'load', lines('{"1500": "x,1", "1501": "7,1"}'));
CALL compare(:'load', lines('{"10": "4000,1"}'));
CALL compare(:'load', lines('{}'), before => 'INSERT INTO t VALUES (4000, 0), (3000, 0)');

-- Stock COPY would still have line 1500 in its buffer, and report line 1501.
TRUNCATE t;
CALL write_bytes(lines('{"1500": "7,1", "1501": "x,1"}')::bytea);
COPY t FROM :input (FORMAT csv, parallel 4);

-- Nothing was loaded, and the same keys can be loaded now.
SELECT count(*) FROM t;
CALL write_bytes(lines('{}')::bytea);
COPY t FROM :input (FORMAT csv, parallel 4);
SELECT count(*), bt_index_parent_check('t_pkey', true) FROM t;
