-- A vendor's file, whose fields are cleaned on their way into the table, for the feed study.
CREATE TABLE purchases (id bigint, customer_id int, placed timestamp, quantity int, amount numeric(12,2),
                        status text, note text, source text);
CREATE TABLE purchases_staging (id text, "Cust No" text, placed text, quantity text, cents text, status text,
                                note text);

SET search_path = source;
CREATE VIEW purchases (id, "Cust No", placed, quantity, cents, status, note) AS
    SELECT i, pick(i, 1, 200000), timestamp '2026-01-01' + i * interval '2 s', 1 + pick(i, 2, 20),
           pick(i, 3, 500000), (ARRAY['open', 'paid', 'shipped', 'returned'])[1 + pick(i, 4, 4)],
           CASE WHEN pick(i, 5, 5) > 0 THEN left(md5(i::text), 8 + pick(i, 6, 24)) END
    FROM numbers;
RESET search_path;
