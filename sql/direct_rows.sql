-- Rows of common types are decoded straight into their tuples, which must be stock COPY's byte for byte.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
CREATE EXTENSION pageinspect;

-- With their padding and null bitmaps.
CREATE FUNCTION tuples() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT sum(hashtextextended(row(lp_len, t_hoff, t_infomask & 7, t_infomask2, t_bits, t_data)::text, 0))
            FROM generate_series(0, pg_relation_size('t') / 8192 - 1) block, heap_page_items(get_raw_page('t', block)));
END $$;

CREATE PROCEDURE check_rows(query text, options text = 'FORMAT csv', columns text = '') LANGUAGE plpgsql AS $$
BEGIN
    CALL write_rows(query, options);
    options := replace(options, ', FORCE_QUOTE *', '');
    CALL compare(format('COPY t %s FROM :input (%s, parallel 2)', columns, options), probe => 'SELECT tuples()',
                 shown => 'code');
END $$;

-- Every type, after values of every length. A third of the rows have no null.
CREATE FUNCTION maybe(i int, value anyelement) RETURNS anyelement LANGUAGE sql AS $$
    SELECT CASE WHEN i % 3 = 0 OR hashtext(i || value::text) % 4 <> 0 THEN value END
$$;
CREATE VIEW source AS
SELECT maybe(i, noise(i, i % 140)) AS a, maybe(i, (i * 37 - 9000)::int2) AS b, maybe(i, i % 2 = 0) AS c,
       maybe(i, i * 1000000007::int8) AS d, maybe(i, (i * 1.37 - 300)::numeric(9, 2)) AS e, maybe(i, i - 7) AS f,
       maybe(i, md5(i::text)::uuid) AS g, maybe(i, i / 8.0::float8) AS h, maybe(i, left('abcde', i % 6)::char(5)) AS j,
       maybe(i, (i / 4.0)::real) AS k, maybe(i, noise(i, i % 200)::varchar(200)) AS l,
       maybe(i, timestamp '2024-01-01' + i * interval '1.5 s') AS m, maybe(i, round(i / 7.0, i % 11)) AS n,
       maybe(i, date '2024-01-01' + i) AS o, maybe(i, noise(i, i % 50)::char(150)) AS p,
       maybe(i, timestamptz '2024-01-01' + i * interval '1 h') AS q, maybe(i, left(E'a,"b"\n\\\té', i % 10)) AS r
FROM generate_series(1, 600) i;
CREATE TABLE t (LIKE source);
SET parallel_copy.chunk_size = '64kB';
CALL check_rows('TABLE source');
CALL check_rows('TABLE source', 'FORMAT csv, FORCE_QUOTE *');
CALL check_rows('TABLE source', $$FORMAT csv, NULL 'NA', ESCAPE '\'$$);
CALL check_rows('TABLE source', 'FORMAT text');
CALL check_rows('TABLE source', $$FORMAT text, NULL ''$$);
SET parallel_copy.kernel = scalar;
CALL check_rows('TABLE source');
RESET parallel_copy.kernel;

-- Columns in another order, absent and dropped.
CALL check_rows('SELECT r, d, a, b FROM source', columns => '(r, d, a, b)');
ALTER TABLE t DROP b, DROP r;
CALL check_rows('SELECT q, p, c, a FROM source', columns => '(q, p, c, a)');
-- A column that may not have a short header.
ALTER TABLE t ALTER a SET STORAGE PLAIN;
CALL check_rows('SELECT c, a FROM source', columns => '(c, a)');

-- Null bitmaps that fill their last byte, and the header's padding, or need one more.
CREATE PROCEDURE check_width(width int) LANGUAGE plpgsql AS $$
DECLARE
    columns text;
    fields text;
BEGIN
    SELECT string_agg(format('c%s int2', c), ', '), string_agg(format('nullif(i, %s)', c), ', ') INTO columns, fields
    FROM generate_series(1, width) c;
    EXECUTE format('DROP TABLE t; CREATE TABLE t (%s)', columns);
    CALL check_rows(format('SELECT %s FROM generate_series(0, 150) i', fields));
END $$;
CALL check_width(8);
CALL check_width(9);
CALL check_width(72);
CALL check_width(73);
CALL check_width(250);
CALL check_width(1600);

-- Rows on either side of the size at which they are compressed, with and without a bitmap.
DROP TABLE t;
CREATE TABLE t (s text, a int, b int, c int, d int, e int, f int, g int, h int);
CALL check_rows($$SELECT repeat('x', 1950 + i / 2), 1, 2, 3, 4, 5, 6, 7, nullif(i % 2, 0) FROM generate_series(0, 99) i$$);

-- Escapes can make characters that the input's own bytes do not show.
DROP TABLE t;
CREATE TABLE t (c char(3));
CALL compare('COPY t FROM :input (parallel 1)', E'ab\n\\303\\251\n\\xc3\\xa9a\nabc\né\n', probe => 'SELECT octet_length(c) FROM t');

-- A row that is given up is read again, and its quoted lines count once.
DROP TABLE t;
CREATE TABLE t (s text, n int NOT NULL);
CALL compare('COPY t FROM :input (FORMAT csv, parallel 1)', E'a,1\n"b\nc",2\n"d\ne", 3\n"f\ng",x\n');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 1)', E'a,1\n"b\nc",\n');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 1)', E'a,1\nb\n2\n');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 1)', E'a,1\nb,2' || repeat(',', 5000), shown => 'code');
CALL compare('COPY t (n, s) FROM :input (FORMAT csv, parallel 1)', E'1,a\n2,"b');
CALL compare('COPY t (s) FROM :input (parallel 1)', E'a\n');
CALL compare('COPY t FROM :input (parallel 1)', E'a\t1\n\\303\t2\n');
