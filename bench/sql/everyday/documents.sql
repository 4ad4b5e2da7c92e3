-- Events as jsonb, each with an object and an array inside.
CREATE TABLE t (id bigint, doc jsonb);

CREATE VIEW input (id, doc) AS
    SELECT i, jsonb_build_object('type', 'event' || pick(i, 1, 12),
                                 'actor', jsonb_build_object('id', pick(i, 2, 999999), 'login', left(md5(i::text), 10)),
                                 'public', pick(i, 3, 2) = 0,
                                 'ms', pick(i, 4, 99999) / 10.0::float8,
                                 'tags', jsonb_build_array('a' || pick(i, 5, 9), 'b'),
                                 'note', md5((-i)::text))
    FROM numbers;
