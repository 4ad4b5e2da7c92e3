-- As an ORM declares a table: a serial key, defaults, a check and a generated column.
CREATE TABLE t (id bigserial PRIMARY KEY, email text NOT NULL, name varchar(80), age int CHECK (age BETWEEN 0 AND 130),
                active boolean NOT NULL DEFAULT true, score numeric(8,2), created_at timestamptz NOT NULL DEFAULT now(),
                domain text GENERATED ALWAYS AS (split_part(email, '@', 2)) STORED);

CREATE VIEW input (email, name, age, score) AS
    SELECT 'user' || i || '@host' || pick(i, 1, 500) || '.example', initcap(left(md5(i::text), 14)), pick(i, 2, 100),
           (pick(i, 3, 99999) / 100.0)::numeric(8,2)
    FROM numbers;
