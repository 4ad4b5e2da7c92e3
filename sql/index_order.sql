-- B-trees whose operator class has an order of its own.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

-- Text whose order is not that of its bytes, and text whose order happens to be.
CREATE FUNCTION compare_folded(a text, b text) RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN bttextcmp(lower(a), lower(b));
DO $$
DECLARE
    operator text;
BEGIN
    FOREACH operator IN ARRAY ARRAY['<', '=', '>'] LOOP
        EXECUTE format('CREATE FUNCTION %1$I(a text, b text) RETURNS bool LANGUAGE sql IMMUTABLE PARALLEL SAFE
                            RETURN compare_folded(a, b) %1$s 0;
                        CREATE OPERATOR #%1$s (LEFTARG = text, RIGHTARG = text, FUNCTION = %1$I)', operator);
    END LOOP;
END $$;
CREATE OPERATOR CLASS folded_ops FOR TYPE text USING btree
    AS OPERATOR 1 #<, OPERATOR 3 #=, OPERATOR 5 #>, FUNCTION 1 compare_folded(text, text);
CREATE TABLE t (s text);
CREATE UNIQUE INDEX ON t (s folded_ops);
CALL write_rows('SELECT md5(i::text) FROM generate_series(1, 2000) i');
CALL compare('COPY t FROM :input (parallel 2)');
CALL write_rows('SELECT CASE i % 2 WHEN 0 THEN upper(md5(i::text)) ELSE md5(i::text) END FROM generate_series(1, 2000) i');
CALL compare('COPY t FROM :input (parallel 2)');
CALL compare('COPY t FROM :input (parallel 2)', E'b\nC\na\nB\n');
-- Such an order across sorted runs. The bytes mislead from the start, only after many keys, and only as to which run
-- comes first.
SET maintenance_work_mem = '1MB';
CALL write_rows($$SELECT rpad(CASE i % 2 WHEN 0 THEN 'K' ELSE 'k' END || md5(i::text), 200) FROM generate_series(1, 9000) i$$);
CALL compare('COPY t FROM :input (parallel 1)');
CALL write_rows($$SELECT rpad(CASE i % 20 WHEN 0 THEN 'Z' WHEN 1 THEN 'y' ELSE '0' END || md5(i::text), 200)
                  FROM generate_series(1, 9000) i$$);
CALL compare('COPY t FROM :input (parallel 1)');
CALL write_rows($$SELECT rpad(CASE WHEN i < 15000 THEN 'k' || i WHEN i < 24000 THEN 'K' || i ELSE 'K10007' END, 200)
                  FROM generate_series(10001, 24000) i$$);
CALL compare('COPY t FROM :input (parallel 1)', shown => 'code');

-- Keys of nothing but integers are compared in place, whatever their widths, signs and directions.
DROP TABLE t;
CREATE TABLE t (a int, b bigint, c date);
CREATE INDEX ON t (a, b DESC, c);
CREATE UNIQUE INDEX ON t (c DESC NULLS LAST, a, b);
CALL write_rows($$SELECT nullif(i % 5 - 2, 1), (i * 7 % 3001 - 1500) * 4000000000, date '2000-01-01' + nullif(i % 7 - 3, 2)
                  FROM generate_series(1, 3000) i$$);
CALL compare('COPY t FROM :input (parallel 2)', before => $$INSERT INTO t SELECT i % 3, i, '2000-01-01' FROM generate_series(1, 900) i$$);
