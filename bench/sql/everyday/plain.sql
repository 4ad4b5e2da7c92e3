-- Common types and nothing else, to compare the others with.
CREATE TABLE t (id bigint, sku text, price numeric(10,2), seen timestamp, stock int);

CREATE VIEW input (id, sku, price, seen, stock) AS
    SELECT i, 'SKU-' || pick(i, 1, 9999999), (pick(i, 2, 99999) / 100.0)::numeric(10,2),
           timestamp '2026-01-01' + i * interval '3 s', pick(i, 3, 500)
    FROM numbers;
