-- The rows of every input file, as views. They are the same on every run.
-- Two settings choose which rows a view gives, so that a file can also be written in parts:
--   SET bench.first_row = 1; SET bench.last_row = 4000000;
--   \copy (TABLE source.readings) TO 'readings.csv' (FORMAT csv)
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';

CREATE SCHEMA source;
SET search_path = source;

CREATE VIEW numbers AS
    SELECT i FROM generate_series(current_setting('bench.first_row')::bigint,
                                  current_setting('bench.last_row')::bigint) i;

-- A number from 0 to n - 1 that looks random. Each salt gives another series.
CREATE FUNCTION pick(i bigint, salt int, n int) RETURNS int LANGUAGE sql IMMUTABLE
    AS 'SELECT ((hashint8extended(i, salt) & 2147483647) % n)::int';

CREATE VIEW readings (taken_at, device, seq, temperature, ok) AS
    SELECT timestamptz '2026-01-01' + i * interval '13 ms', pick(i, 1, 5000), i,
           (pick(i, 2, 900000) / 10000.0 - 30)::float8, pick(i, 3, 50) > 0
    FROM numbers;

CREATE VIEW lineitem (orderkey, partkey, suppkey, linenumber, quantity, extendedprice, discount, tax, returnflag,
                      linestatus, shipdate, commitdate, receiptdate, shipinstruct, shipmode, comment) AS
    SELECT i / 4, pick(i, 1, 200000), pick(i, 2, 10000), i % 4 + 1,
           (pick(i, 3, 50) + 1)::numeric(15,2), (pick(i, 4, 10000000) / 100.0)::numeric(15,2),
           (pick(i, 5, 11) / 100.0)::numeric(15,2), (pick(i, 6, 9) / 100.0)::numeric(15,2),
           substr('ANR', pick(i, 7, 3) + 1, 1), substr('OF', pick(i, 8, 2) + 1, 1),
           date '1992-01-01' + pick(i, 9, 2500), date '1992-01-01' + pick(i, 10, 2500),
           date '1992-01-01' + pick(i, 11, 2500),
           (ARRAY['DELIVER IN PERSON', 'COLLECT COD', 'NONE', 'TAKE BACK RETURN'])[pick(i, 12, 4) + 1],
           (ARRAY['AIR', 'RAIL', 'SHIP', 'TRUCK', 'MAIL', 'FOB', 'REG AIR'])[pick(i, 13, 7) + 1],
           left(translate(md5(i::text) || md5((-i)::text), '0123', '  ,e'), 10 + pick(i, 14, 34))
    FROM numbers;

CREATE VIEW wide (id, a, b, label, payload) AS
    SELECT i::int, pick(i, 1, 1000000000), pick(i, 2, 1000000000), md5(i::text) || md5((-i)::text),
           repeat(md5((i * 7)::text), 13) || left(md5(i::text), 12)
    FROM numbers;

-- No two bodies are alike, and each shrinks to a third: still far too large to stay in its row.
CREATE VIEW toast (id, a, label, body) AS
    SELECT i::int, pick(i, 1, 1000000000), md5(i::text),
           (SELECT string_agg(repeat(md5((i * 100000 + j)::text), 4), '') FROM generate_series(1, 10560) j)
    FROM numbers;

CREATE VIEW events (id, account, happened_at, note, detail) AS
    SELECT md5(i::text)::uuid, pick(i, 1, 1000000), timestamp '2026-01-01' + pick(i, 2, 31536000) * interval '1 s',
           CASE pick(i, 3, 4) WHEN 0 THEN E'caf\u00e9 "open",\nback at ' || i WHEN 1 THEN NULL ELSE 'note ' || i END,
           jsonb_build_object('page', '/item/' || pick(i, 4, 99999), 'ms', pick(i, 5, 3000),
                              'tags', jsonb_build_array('a', 'b'))
    FROM numbers;

CREATE VIEW orders (reference, customer, amount) AS
    SELECT md5(i::text)::uuid, pick(i, 1, 100000) + 1, (pick(i, 2, 1000000) / 100.0)::numeric(12,2)
    FROM numbers;

-- The rest are inputs of other shapes, which show whether a gain is general.

-- Twenty columns, each null in two rows of three.
DO $$ BEGIN EXECUTE (
    SELECT format('CREATE VIEW sparse AS SELECT i, %s FROM numbers',
                  string_agg(format('CASE pick(i, %s, 3) WHEN 0 THEN %s END AS c%1$s', n, format(value, n + 100)),
                             ', ' ORDER BY n))
    FROM generate_series(1, 20) n,
         LATERAL (SELECT (ARRAY['pick(i, %s, 1000000)', '''item '' || pick(i, %s, 100000)',
                                'date ''2020-01-01'' + pick(i, %s, 2000)', '(pick(i, %s, 100000) / 100.0)::float8'
                               ])[n % 4 + 1]) kind (value)
); END $$;

DO $$ BEGIN EXECUTE (
    SELECT format('CREATE VIEW hundred_columns AS SELECT %s FROM numbers',
                  string_agg(format('%s AS c%s', format(value, n), n), ', ' ORDER BY n))
    FROM generate_series(1, 100) n,
         LATERAL (SELECT (ARRAY['pick(i, %s, 100000)', 'pick(i, %s, 2000000000)::bigint',
                                '(pick(i, %s, 100000) / 100.0)::float8', '''v'' || pick(i, %s, 10000)',
                                '(pick(i, %s, 100000) / 100.0)::numeric(9,2)'])[n % 5 + 1]) kind (value)
); END $$;

-- Characters of two, three and four bytes.
CREATE VIEW non_ascii (id, city, name, remark, added) AS
    SELECT i, (ARRAY['Zürich', 'Москва', '東京', 'São Paulo', 'Αθήνα', '서울'])[pick(i, 1, 6) + 1]::varchar(20),
           translate(left(md5(i::text), 12), '0123456789', 'äöüéñßçøåž')::varchar(40),
           translate(left(md5((-i)::text), 8 + pick(i, 2, 24)), '0123456789ab', '日本語の文字列です。🙂 '),
           date '2020-01-01' + pick(i, 3, 2000)
    FROM numbers;

-- Times with no offset, in no order, from a year and so from both sides of a change of the clocks.
CREATE VIEW local_times (taken_at, device, seq, temperature, ok) AS
    SELECT timestamp '2026-01-01' + pick(seq, 4, 31536000) * interval '1 s', device, seq, temperature, ok
    FROM readings;

CREATE VIEW documents (id, detail) AS
    SELECT i, jsonb_build_object('user', pick(i, 1, 100000), 'page', '/item/' || pick(i, 2, 99999),
                                 'status', (ARRAY['new', 'open', 'done'])[pick(i, 3, 3) + 1],
                                 'tags', jsonb_build_array('t' || pick(i, 4, 500), 't' || pick(i, 5, 500)))
    FROM numbers;

RESET search_path;
