-- Mixed common types, for the formats and upsert studies.
CREATE TABLE rides (id bigint, vendor int, started timestamp, day date, distance float8, fare numeric(10,2),
                    paid boolean, zone text, note text);
CREATE TABLE ride_documents (document jsonb);

SET search_path = source;
CREATE VIEW rides (id, vendor, started, day, distance, fare, paid, zone, note) AS
    SELECT i, pick(i, 1, 300), timestamp '2026-01-01' + i * interval '1.7 s', date '2020-01-01' + pick(i, 2, 2000),
           (pick(i, 3, 5000000) / 1000.0)::float8, nullif(pick(i, 4, 50000) / 100.0, 0)::numeric(10,2),
           pick(i, 5, 10) > 0, 'Zone ' || pick(i, 6, 260),
           CASE WHEN pick(i, 7, 5) > 0 THEN left(md5(i::text), 8 + pick(i, 8, 24)) END
    FROM numbers;

CREATE VIEW ride_documents AS
    SELECT json_build_object('id', id, 'started', started, 'fare', fare, 'paid', paid, 'tags', ARRAY[zone, note],
                             'route', json_build_object('vendor', vendor, 'distance', distance))
    FROM rides WHERE id % 3 = 0;
RESET search_path;
