-- Partition routing.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TABLE t (id int, region text, note text DEFAULT 'root', PRIMARY KEY (id, region)) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF t (CHECK (note <> 'bad')) FOR VALUES FROM (0) TO (1000);
CREATE TABLE middle PARTITION OF t FOR VALUES FROM (1000) TO (2000) PARTITION BY LIST (region);
CREATE TABLE north PARTITION OF middle FOR VALUES IN ('north');
CREATE UNLOGGED TABLE south PARTITION OF middle FOR VALUES IN ('south');
-- Another column order, and a dropped column.
CREATE TABLE high (note text CHECK (note <> 'bad'), dropped int, region text NOT NULL, id int NOT NULL);
ALTER TABLE high DROP dropped;
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (2000) TO (3000);
\set load 'COPY t FROM :input (FORMAT csv, parallel 3)'
\set counts 'SELECT tableoid::regclass::text, count(*) FROM t GROUP BY 1 ORDER BY 1'

CALL write_rows($$SELECT i * 7 % 3000, (ARRAY['north', 'south'])[i % 2 + 1],
                         CASE WHEN i % 99 = 0 THEN noise(i, 5000) END FROM generate_series(1, 3000) i$$,
                'FORMAT csv');
CALL compare(:'load', probe => :'counts');
CALL write_rows('TABLE t', 'FORMAT binary');
CALL compare('COPY t FROM :input (FORMAT binary, parallel 3)');
CALL compare('COPY t (region, id) FROM :input (FORMAT csv, parallel 2)', E'x,1\nx,2001\n', probe => 'TABLE t');

-- Errors show the row in the order of the table that was named.
CALL compare(:'load', E'1,x,\n3000,x,\n');
CALL compare(:'load', E'1,x,\n1500,west,\n');
CALL compare(:'load', E'1,x,\n2500,x,bad\n');
CALL compare(:'load', E'1,x,\n2500,,\n');
CALL compare(:'load', E'2500,x,\n1,x,\n2500,x,\n');

-- A partition as the target keeps to its bounds.
CALL compare('COPY middle FROM :input (FORMAT csv, parallel 2)', E'1500,north,\n');
CALL compare('COPY middle FROM :input (FORMAT csv, parallel 2)', E'1500,north,\n1,north,\n');
CALL compare('COPY low FROM :input (FORMAT csv, parallel 2)', E'1,x,\n1000,x,\n');

CREATE TABLE rest PARTITION OF t DEFAULT;
CALL compare(:'load', E'-1,x,\n1,x,\n3000,x,\n', probe => :'counts');
CALL compare('COPY rest FROM :input (FORMAT csv, parallel 2)');

-- Bounds that are remembered: at their edges, with gaps, at infinity, and in either order of the input.
DROP TABLE t;
CREATE TABLE t (id smallint, day date, twice int GENERATED ALWAYS AS (id * 2) STORED) PARTITION BY RANGE (day);
CREATE TABLE never PARTITION OF t FOR VALUES FROM (MINVALUE) TO ('-infinity');
CREATE TABLE old PARTITION OF t FOR VALUES FROM ('-infinity') TO ('1999-12-30');
CREATE TABLE turn PARTITION OF t FOR VALUES FROM ('1999-12-30') TO ('2000-01-02');
CREATE TABLE new PARTITION OF t FOR VALUES FROM ('2000-01-04') TO (MAXVALUE) PARTITION BY LIST (id);
CREATE TABLE few PARTITION OF new FOR VALUES IN (-3, 1, NULL);
CREATE TABLE more PARTITION OF new DEFAULT;
CREATE TABLE rest PARTITION OF t DEFAULT;
\set places 'SELECT tableoid::regclass::text, count(*), min(day), max(day), sum(twice) FROM t GROUP BY 1 ORDER BY 1'
CALL write_rows($$SELECT i % 7 - 3, CASE i % 50 WHEN 0 THEN 'infinity' WHEN 1 THEN '-infinity' WHEN 2 THEN NULL
                         ELSE date '1999-12-27' + CASE WHEN i < 300 THEN i / 30 ELSE i * 7 % 11 END END
                  FROM generate_series(1, 900) i$$, 'FORMAT csv');
CALL compare(:'load', probe => :'places');
DROP TABLE t;
CREATE TABLE t (id smallint, day date, twice int GENERATED ALWAYS AS (id * 2) STORED) PARTITION BY LIST (id);
CREATE TABLE few PARTITION OF t FOR VALUES IN (-3, 1, NULL);
CREATE TABLE more PARTITION OF t FOR VALUES IN (-2, -1, 0, 3);
CALL compare(:'load');
CREATE TABLE rest PARTITION OF t DEFAULT;
CALL compare(:'load', probe => :'places');

-- No partitions, then many, by the hash of an expression.
DROP TABLE t;
CREATE TABLE t (id int) PARTITION BY HASH ((id / 2));
CALL write_rows('SELECT generate_series(1, 5000)');
CALL compare(:'load');
DO $$ BEGIN
    FOR i IN 0..99 LOOP
        EXECUTE format('CREATE TABLE t%s PARTITION OF t FOR VALUES WITH (MODULUS 100, REMAINDER %1$s)', i);
    END LOOP;
END $$;
CALL compare(:'load', probe => 'SELECT count(DISTINCT tableoid), pg_relation_size(''t7'') FROM t');

-- A partition whose bound needs an unsafe function.
CREATE FUNCTION unsafe(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN n; END';
CREATE TABLE parted (n int, s text) PARTITION BY LIST (unsafe(n));
CREATE TABLE part PARTITION OF parted FOR VALUES IN (1);
COPY part FROM :input (parallel 2);

-- A key that workers may not compute.
DROP TABLE t;
CREATE FUNCTION half(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1 / 2; END';
CREATE TABLE t (id int) PARTITION BY LIST (half(id));
CREATE TABLE rest PARTITION OF t DEFAULT;
SET parallel_copy.on_fallback = notice;
CALL compare(:'load');
