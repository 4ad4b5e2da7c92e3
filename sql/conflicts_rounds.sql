-- Duplicates and rejects in a load whose keys outgrow one merge, so that it takes several rounds.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

SET maintenance_work_mem = '1MB';
SET temp_file_limit = '1GB';
SET parallel_copy.chunk_size = '64kB';
CREATE TABLE parent (id int PRIMARY KEY);
INSERT INTO parent SELECT generate_series(0, 97);
CREATE UNLOGGED TABLE t (k int PRIMARY KEY, line int CHECK (line % 101 > 0), p int REFERENCES parent, filler text);
CREATE INDEX ON t (filler);
CREATE INDEX ON t (filler, k);
CREATE INDEX ON t (k, filler);
CREATE UNLOGGED TABLE source AS
    SELECT i * 7919 % 12000 AS k, i AS line, i % 99 AS p, repeat(md5(i::text), 14) AS filler
    FROM generate_series(1, 16000) i;
CALL write_rows('SELECT * FROM source ORDER BY line');
CREATE VIEW good AS SELECT * FROM source WHERE line % 101 > 0 AND p < 98;

-- The first good row of each key stays. Every other line is a reject.
COPY t FROM :input (:keep, parallel 2);
SELECT count(*) AS wrong FROM t FULL JOIN (SELECT DISTINCT ON (k) * FROM good ORDER BY k, line) e USING (k)
WHERE t.* IS DISTINCT FROM e.*;
SELECT count(*) AS wrong FROM source s FULL JOIN bad USING (line) LEFT JOIN t USING (line)
WHERE (t.k IS NULL) = (raw IS NULL) OR convert_from(raw, 'UTF8') <> concat_ws(E'\t', s.k, line, s.p, s.filler);

-- The last.
TRUNCATE t;
COPY t FROM :input (:keep, on_conflict update, parallel 2);
SELECT count(*) AS wrong FROM t FULL JOIN (SELECT DISTINCT ON (k) * FROM good ORDER BY k, line DESC) e USING (k)
WHERE t.* IS DISTINCT FROM e.*;
SELECT count(bt_index_check(indexrelid, true)::text) FROM pg_index WHERE indrelid = 't'::regclass;
