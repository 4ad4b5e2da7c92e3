-- Dates and times that are written month first, with slashes.
CREATE TABLE t (id int, opened timestamp, closed timestamp, due date, agency text);

CREATE VIEW input (id, opened, closed, due, agency) AS
    SELECT i, timestamp '2020-01-01' + i * interval '61 s', timestamp '2020-01-02' + i * interval '67 s',
           date '2020-01-01' + pick(i, 1, 2000), 'agency ' || pick(i, 2, 40)
    FROM numbers;
