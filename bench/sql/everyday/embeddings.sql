-- Arrays of 384 floats.
CREATE TABLE t (id int, embedding real[]);

CREATE VIEW input (id, embedding) AS
    SELECT i, (SELECT array_agg(((pick(i * 400 + j, 1, 2000000) - 1000000) / 7654321.0)::real)
               FROM generate_series(1, 384) j)
    FROM numbers;
