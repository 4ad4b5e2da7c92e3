-- on_error reject with many rows that lack a parent.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

-- More keys without a parent than the leader remembers. It looks the forgotten ones up again.
CREATE UNLOGGED TABLE parent (k text PRIMARY KEY);
CREATE UNLOGGED TABLE child (n int, k text REFERENCES parent);
CREATE VIEW keys AS SELECT i, lpad(i::text, 2000, '0') AS k FROM generate_series(1, 9000) i;
INSERT INTO parent SELECT k FROM keys WHERE i % 100 = 0;
CALL write_rows('TABLE keys');
SET parallel_copy.chunk_size = '256kB';
TRUNCATE bad;
COPY child FROM :input (:keep, parallel 2);
SELECT count(*), bool_and(n % 100 = 0) FROM child;
SELECT count(*), bool_and(line % 100 <> 0), min(sqlstate) FROM bad;
