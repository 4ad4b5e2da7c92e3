-- Addresses in Windows' Western European encoding, with two letters beyond ASCII in each row.
CREATE TABLE t (id int, name text, street text, amount numeric(10,2));

CREATE VIEW input (id, name, street, amount) AS
    SELECT i, 'Renée ' || left(md5(i::text), 12), 'Hauptstraße ' || pick(i, 1, 300) || ', ' || md5((-i)::text),
           (pick(i, 2, 99999) / 100.0)::numeric(10,2)
    FROM numbers;
