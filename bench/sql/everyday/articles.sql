-- Texts of 1 to 6 kB, so that the server compresses some and not others. Some of their 2,000 words are frequent.
CREATE TABLE t (id int PRIMARY KEY, title text, body text);

CREATE VIEW input (id, title, body) AS
    WITH vocabulary AS MATERIALIZED (
        SELECT array_agg(translate(left(md5(n::text), 8), '0123456789', 'aeioulnrst')::name ORDER BY n) AS words
        FROM generate_series(0, 1999) n)
    SELECT i, 'Title ' || i,
           (SELECT string_agg(left(words[1 + pick(i * 1000 + j, 1, 1 + pick(i * 1000 + j, 2, 2000))], 2 + j % 7), ' ')
            FROM generate_series(1, 170 + pick(i, 3, 830)) j)
    FROM numbers, vocabulary;
