-- A nightly load, which adds a quarter to a table with three indexes.
CREATE TABLE t (id bigint, account int, at timestamptz, ref uuid, amount numeric(12,2));

-- Computed once for all the loads.
CREATE TEMPORARY TABLE IF NOT EXISTS earlier (id, account, at, ref, amount) AS
    SELECT i, pick(i, 1, 100000), timestamptz '2025-01-01' + i * interval '1 s', md5(i::text)::uuid, 1::numeric(12,2)
    FROM generate_series(1, 4 * current_setting('bench.last_row')::bigint) i;
INSERT INTO t TABLE earlier;

ALTER TABLE t ADD PRIMARY KEY (id);
CREATE INDEX ON t (account, at);
CREATE UNIQUE INDEX ON t (ref);

CREATE VIEW input (id, account, at, ref, amount) AS
    SELECT i, pick(i, 1, 100000), timestamptz '2025-01-01' + i * interval '1 s', md5(i::text)::uuid,
           (pick(i, 2, 99999) / 100.0)::numeric(12,2)
    FROM (SELECT i + 4 * current_setting('bench.last_row')::bigint AS i FROM numbers) later;
