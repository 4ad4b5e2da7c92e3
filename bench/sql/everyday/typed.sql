-- The less common types.
CREATE TYPE state AS ENUM ('new', 'paid', 'sent', 'done');
CREATE DOMAIN quantity AS int CHECK (VALUE >= 0);
CREATE TABLE t (id int, state state, n quantity, peer inet, tags text[], parts int[], hash bytea, opens time,
                took interval);

CREATE VIEW input (id, state, n, peer, tags, parts, hash, opens, took) AS
    SELECT i, ('{new,paid,sent,done}'::state[])[pick(i, 1, 4) + 1], pick(i, 2, 900),
           inet '10.0.0.0' + pick(i, 3, 9999999), ARRAY['t' || pick(i, 4, 99), 'two words'],
           ARRAY[i, pick(i, 5, 999), 7], decode(md5(i::text), 'hex'),
           time '00:00' + pick(i, 6, 86400) * interval '1 s', pick(i, 7, 99999) * interval '1 s'
    FROM numbers;
