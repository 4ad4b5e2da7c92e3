-- Keys that sort as English does, one of them an expression.
CREATE TABLE t (id int, surname text COLLATE "en-x-icu", city text COLLATE "en-x-icu", email text COLLATE "en-x-icu");
CREATE INDEX ON t (city, surname);
CREATE UNIQUE INDEX ON t (lower(email));

CREATE VIEW input (id, surname, city, email) AS
    SELECT i, initcap(translate(left(md5(i::text), 9), '0123456789', 'aeioulnrst')), 'Town ' || pick(i, 1, 3000),
           'U' || md5((-i)::text) || '@host.example'
    FROM numbers;
