-- Two years of monthly partitions, with a key. The rows arrive in the order of time, and span 23 months at any scale.
CREATE TABLE t (at timestamptz NOT NULL, device int NOT NULL, value float8, PRIMARY KEY (device, at))
    PARTITION BY RANGE (at);
DO $$
BEGIN
    FOR month IN 0..23 LOOP
        EXECUTE format('CREATE TABLE t_%s PARTITION OF t FOR VALUES FROM (%L) TO (%L)', month,
                       date '2024-01-01' + month * interval '1 mon', date '2024-02-01' + month * interval '1 mon');
    END LOOP;
END $$;

CREATE VIEW input (at, device, value) AS
    SELECT timestamptz '2024-01-01' + i * (SELECT interval '60000000 s' / current_setting('bench.last_row')::bigint),
           pick(i, 1, 2000), pick(i, 2, 900000) / 100::float8
    FROM numbers;
