-- A web server's log, as a single gzip member.
CREATE TABLE t (id bigint, at timestamp, url text, status int, bytes int, agent text);

CREATE VIEW input (id, at, url, status, bytes, agent) AS
    SELECT i, timestamp '2026-01-01' + i * interval '1 s', '/item/' || left(md5(pick(i, 1, 50000)::text), 16),
           200 + pick(i, 2, 5) * 50, pick(i, 3, 99999), 'Browser/' || pick(i, 4, 30) || '.0 (X11; Linux x86_64)'
    FROM numbers;
