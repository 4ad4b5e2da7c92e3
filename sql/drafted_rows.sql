-- Rows that need more than our decoders are formed in place too, and completed afterwards. Their tuples must be
-- stock COPY's byte for byte, and nothing that can be noticed may happen twice or out of order.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
CREATE EXTENSION pageinspect;
-- A constant is known from a worker's second chunk on.
SET parallel_copy.chunk_size = '8kB';

-- With their padding and null bitmaps. A pointer to a toasted value has an OID in it.
CREATE FUNCTION tuples() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT sum(hashtextextended(row(leaf, lp_len, t_hoff, t_infomask & 7, t_infomask2, t_bits,
                                            CASE WHEN t_infomask & 4 = 0 THEN t_data END)::text, 0))
            FROM (SELECT DISTINCT tableoid::regclass::text AS leaf FROM t) leaves,
                 generate_series(0, pg_relation_size(leaf) / 8192 - 1) block,
                 heap_page_items(get_raw_page(leaf, block)));
END $$;

CREATE FUNCTION maybe(i int, value anyelement) RETURNS anyelement LANGUAGE sql AS $$
    SELECT CASE WHEN i % 3 = 0 OR hashtext(i || value::text) % 4 <> 0 THEN value END
$$;
-- Our decoder declines every 50th "k". The columns from "m" on have no decoder.
CREATE TABLE source AS
SELECT CASE WHEN i % 50 = 0 THEN ' ' ELSE '' END || i AS k, maybe(i, noise(i, i % 140)) AS a, maybe(i, i::int2) AS b,
       maybe(i, i * 1000000007::int8) AS c, maybe(i, left(E'a,"b"\n\\\té', i % 10)) AS d,
       maybe(i, ARRAY[i::int8]) AS e, maybe(i, point(i, 1)) AS m, maybe(i, ('(1,' || i || ')')::tid) AS n,
       maybe(i, i::oid) AS o, maybe(i, int8range(0, i)) AS p,
       maybe(i, to_tsvector('simple', noise(i, i % 200) || ' a,b')) AS q
FROM generate_series(1, 600) i;

CREATE PROCEDURE check_rows(columns text, clause text = '') LANGUAGE plpgsql AS $$
DECLARE
    form text;
BEGIN
    FOREACH form IN ARRAY ARRAY['text', 'csv'] LOOP
        CALL write_rows(format('SELECT %s FROM source', columns), 'FORMAT ' || form);
        CALL compare(format('COPY t (%s) FROM :input (FORMAT %s, parallel 2) %s', columns, form, clause),
                     probe => 'SELECT tuples()', shown => CASE form WHEN 'csv' THEN 'code' ELSE 'nothing' END);
    END LOOP;
END $$;

-- Constants and sequences of each size and alignment, after values of every length.
CREATE TABLE t (id bigserial, a text, c1 bool DEFAULT true, c2 text DEFAULT 'new', b int2, gone int,
                c3 int8[] DEFAULT array_fill(1::int8, '{20}'), d text, small int2 GENERATED ALWAYS AS IDENTITY,
                c4 uuid DEFAULT md5('')::uuid, c5 text DEFAULT '', c6 int DEFAULT nullif(1, 1), k int NOT NULL,
                c7 date DEFAULT date '2024-01-01' + 1, c8 int2vector DEFAULT '1 2', e int8[], c int8);
ALTER TABLE t DROP gone;
CALL check_rows('a, b, d, k, e, c');
CALL check_rows('k, c, d, a');
CALL check_rows('k, c, d, a', 'WHERE k % 3 > 0 AND id <> 7 AND c2 = ''new''');
-- Nothing else has a variable size.
DROP TABLE t;
CREATE TABLE t (k int, status text DEFAULT 'new', c int8);
CALL check_rows('k, c');
-- Too large together to be kept in place.
ALTER TABLE t ADD one text DEFAULT repeat('x', 1200), ADD other text DEFAULT repeat('y', 1200);
CALL check_rows('k, c');

-- Computed defaults, of which some are null now and then.
DROP TABLE t;
CREATE SEQUENCE s;
CREATE TABLE t (k int, sparse int8 DEFAULT array_position('{1,2}', (nextval('s') % 7)::int), a text,
                code text DEFAULT 'n' || nextval('s')::text, c int8,
                tag uuid DEFAULT md5(nextval('s')::text)::uuid, d text);
ALTER SEQUENCE s OWNED BY t.k;
CALL check_rows('k, a, c, d');
DROP TABLE t;
CREATE TABLE t (id uuid DEFAULT gen_random_uuid(), k int, at timestamptz DEFAULT clock_timestamp(), d text);
CALL write_rows('SELECT k, d FROM source');
COPY t (k, d) FROM :input (parallel 2);
SELECT count(DISTINCT id) AS ids, count(at) AS times
FROM t JOIN source s ON (t.k, t.d) IS NOT DISTINCT FROM (s.k::int, s.d);

-- Input functions, for types of fixed and variable size.
DROP TABLE t;
CREATE TABLE t (m point, a text, n tid, b int2, o oid, k int, p int8range, d text, q tsvector, c int8, e int8[]);
CALL check_rows('m, a, n, b, o, k, p, d, q, c, e');
CALL check_rows('q, d, p, k, m');
CALL check_rows('k, p');

-- Generated columns and checks. Some rows grow beyond the size at which they are compressed.
DROP TABLE t;
CREATE TABLE t (twice int8 GENERATED ALWAYS AS (2 * b) STORED, a text CHECK (a <> 'none'), b int2,
                same text GENERATED ALWAYS AS (d) STORED, k int CHECK (k > 0), d text, c int8,
                long text GENERATED ALWAYS AS (repeat(a, k % 20)) STORED);
CALL check_rows('a, b, k, d, c');
ALTER TABLE t DROP same;
CALL check_rows('d, k, b, a');
TRUNCATE t;
ALTER TABLE t ADD CHECK (length(long) < 2500);
CALL check_rows('d, k, b, a');

-- Partitions that are laid out as their root, that differ in dropped columns, and that differ in more.
DROP TABLE t;
CREATE TABLE t (id serial, gone text, k int, a text, b int2, p int8range, c int8, d text,
                twice int GENERATED ALWAYS AS (2 * b) STORED) PARTITION BY LIST ((k % 7));
CREATE TABLE same PARTITION OF t FOR VALUES IN (0);
ALTER TABLE t DROP gone;
CREATE TABLE without_dropped PARTITION OF t FOR VALUES IN (1);
CREATE TABLE other_dropped (id int NOT NULL, k int, a text, b int2, gone int8, p int8range, c int8, d text,
                            twice int GENERATED ALWAYS AS (2 * b) STORED, also_gone int);
ALTER TABLE other_dropped DROP gone, DROP also_gone;
CREATE TABLE swapped (id int NOT NULL, k int, d text, b int2, p int8range, c int8, a text,
                      twice int GENERATED ALWAYS AS (2 * b) STORED);
ALTER TABLE t ATTACH PARTITION other_dropped FOR VALUES IN (2);
ALTER TABLE t ATTACH PARTITION swapped FOR VALUES IN (3);
CREATE TABLE plain PARTITION OF t FOR VALUES IN (4);
ALTER TABLE plain ALTER a SET STORAGE PLAIN;
CREATE TABLE triggered PARTITION OF t FOR VALUES IN (5);
CREATE FUNCTION change() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.a := upper(NEW.a); RETURN NEW; END';
CREATE TRIGGER change BEFORE INSERT ON triggered FOR EACH ROW EXECUTE FUNCTION change();
CREATE TABLE rest PARTITION OF t DEFAULT;
CALL check_rows('k, a, b, c, d');
CALL check_rows('d, p, k, a, c');
-- A partition whose null bitmap needs a larger header than its root's.
DROP TABLE t;
CREATE TABLE t (k int, a text) PARTITION BY RANGE (k);
CREATE TABLE wide (k int, a text, g1 int, g2 int, g3 int, g4 int, g5 int, g6 int, g7 int);
ALTER TABLE wide DROP g1, DROP g2, DROP g3, DROP g4, DROP g5, DROP g6, DROP g7;
ALTER TABLE t ATTACH PARTITION wide DEFAULT;
CALL check_rows('k, a');
TRUNCATE t;
ALTER TABLE wide ALTER a SET NOT NULL;
CALL check_rows('k, a');
-- One that is laid out as its root, and requires more.
DROP TABLE wide;
CREATE TABLE stricter PARTITION OF t (a NOT NULL) DEFAULT;
CALL compare('COPY t FROM :input (FORMAT csv, parallel 2)', E'1,a\n2,\n');

-- Input functions run once and in the order of the fields, then defaults, WHERE and checks. The second row is
-- declined, and read again.
DROP TABLE t;
CREATE FUNCTION say(what text) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RAISE NOTICE '%', what;
    RETURN true;
END $$;
CREATE DOMAIN said AS text CHECK (say('input ' || coalesce(VALUE, 'null')));
CREATE TABLE t (a said, told boolean DEFAULT say('default'), b said, k int CHECK (say('check ' || k)));
CALL compare('COPY t (b, a, k) FROM :input (FORMAT csv, parallel 1) WHERE say(''where '' || k) AND k < 3',
             E'"b""1","a""1",1\nb2,a2, 2\n,a3,3\n');

-- The first bad field is reported, on the row's last line.
DROP TABLE t;
CREATE TABLE t (id serial, m point, p int4range NOT NULL, k int CHECK (k > 0), s text);
\set load 'COPY t (p, m, k, s) FROM :input (FORMAT csv, parallel 1)'
CALL compare(:'load', E'empty,,1,a\nx,y,1,"b\nc"\n');
CALL compare(:'load', E'empty,,1,a\nempty,y,z,b\n');
CALL compare(:'load', E'empty,,1,a\nx,,1,"b\n');
CALL compare(:'load', E'empty,,1,a\n,,1,b\n');
CALL compare(:'load', E'empty,,1,a\nempty,,0,b\n');

-- With options of ours. A bad field uses no sequence value, and a failed check does.
TRUNCATE t RESTART IDENTITY;
CALL write_bytes(E'k;p;m;s\n1;empty;NA;a\n2;x;;b\n0;empty;;c\n4; [1,2) ;(1,2)\n5;empty\n');
COPY t FROM :input (FORMAT csv, delimiter ';', header by_name, null_if ('NA'), trim, missing_fields pad,
                    on_error reject, parallel 1);
TABLE t;
