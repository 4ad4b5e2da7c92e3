-- Values are stored as the input functions store them, and refused in their words.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

-- Loads the good spellings as text and in binary, then each bad one. A default has rows drafted, and a long marker
-- of NULL takes them the general way.
CREATE PROCEDURE check_type(type text, good text[], bad text[] = '{}') LANGUAGE plpgsql AS $$
DECLARE
    images constant text := 'SELECT md5(string_agg(record_send(t)::text || pg_column_size(v), '''')) FROM t';
    spelling text;
BEGIN
    EXECUTE format('CREATE TABLE t (pad boolean DEFAULT true, v %s)', type);
    CALL compare('COPY t (v) FROM :input (parallel 1)', array_to_string(good, E'\n') || E'\n\\N\n',
                 probe => images, shown => 'code');
    CALL write_rows('SELECT v FROM t', 'FORMAT binary');
    CALL compare('COPY t (v) FROM :input (FORMAT binary, parallel 1)', probe => images, shown => 'nothing');
    ALTER TABLE t ALTER pad DROP DEFAULT;
    CALL compare('COPY t (v) FROM :input (parallel 1)', array_to_string(good, E'\n') || E'\n\\N\n',
                 probe => images, shown => 'nothing');
    CALL compare('COPY t (v) FROM :input (NULL ''no value'', parallel 1)', array_to_string(good, E'\n'),
                 probe => images, shown => 'nothing');
    FOREACH spelling IN ARRAY bad LOOP
        CALL compare('COPY t (v) FROM :input (parallel 1)', spelling || E'\n', shown => 'code');
    END LOOP;
    DROP TABLE t;
END $$;

CALL check_type('int2', '{0,-0,+7,007," 1 ",32767,-32768}', '{32768,""}');
CALL check_type('int4', '{0,12345678,123456789,2147483647,-2147483648}', '{-2147483649,1.0,-}');
CALL check_type('int8', '{9223372036854775807,-9223372036854775808,00000000000000000000001}',
                '{9223372036854775808,18446744073709551617}');
CALL check_type('float4', '{0,-0,.5,5.,1e10,3.4028235e38,1e-45,7.038531e-26,16777217,NaN,-inf," 1"}',
                '{1e39,1e-50,1e}');
CALL check_type('float8', '{0.1,-0.0,+1,1.7976931348623157e308,5e-324,9007199254740993,Infinity,0x10}',
                '{1e309,1e-400,.}');
CALL check_type('numeric', '{0,-0.00,10000,0.00001,1.500,.5,1e5,1e-70,NaN,-Infinity,12345678901234567890123.4}',
                '{1.2.3}');
CALL check_type('numeric(5, 2)', '{1,0.005,-0.004,999.994,99.995,NaN,-999.99,0001.50,-0.00,1.e1}',
                '{999.995,Infinity,1000.00,1-.00}');
CALL check_type('numeric(3, -2)', '{149,150,-99949,0.1}', '{99950}');
CALL check_type('boolean', '{t,f,TRUE,false,y,no,on,off,1,0,tr," t "}', '{o,2}');
CALL check_type('date', '{2024-02-29,0001-01-01,9999-12-31,10000-01-01,2024-1-2,"0044-03-15 BC",1/2/2003,epoch}',
                '{2023-02-29,0000-01-01,2024-13-01}');
CALL check_type('timestamp', '{"2024-02-29 23:59:59.999999",2024-01-01T00:00:00,"2024-01-01 24:00:00",
                               "2016-12-31 23:59:60","2024-01-01 00:00:00.1234565",2024-01-01,
                               "2024-01-01 10:00:00+05",-infinity}', '{"2024-01-01 24:00:01"}');
CALL check_type('timestamp(1)', '{"2024-12-31 23:59:59.95","1999-12-31 23:59:59.95","1970-01-01 00:00:00.25"}');
CALL check_type('uuid', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,A0EEBC999C0B4EF8BB6D6BB9BD380A11,
                          "{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}"}', '{g0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}');
CALL check_type('text', ARRAY['', 'é', repeat('x', 126), repeat('x', 127)]);
CALL check_type('varchar(3)', '{"",abc,ééé,"abc   ","a "}', '{abcd,éééé}');
CALL check_type('char(3)', '{"",a,é,😀😀😀,"abc   "}', '{"abc d"}');

-- Local times in the gap and the overlap of a change of clocks, and before standard time.
SET TimeZone = 'America/New_York';
CALL check_type('timestamptz', '{"2024-03-10 01:59:59","2024-03-10 02:30:00","2024-11-03 01:30:00",
                                 "1880-01-01 00:00:00","2100-07-01 12:00:00",2024-01-01T00:00:00Z,
                                 "2024-01-01 00:00:00+05:30","2024-01-01 00:00:00-0800",
                                 "2024-01-01 00:00:00 Asia/Tokyo"}', '{"2024-01-01 00:00:00+16"}');
-- Workers have the session's settings.
SET DateStyle = 'SQL, DMY';
CALL check_type('date', '{31/01/2024,2024-01-02}', '{01/31/2024}');

-- Other types. Those with a decoder have a test of their own.
CREATE TYPE mood AS ENUM ('sad', 'happy');
CALL check_type('mood', '{sad,happy}', '{bored}');
CALL check_type('jsonb', ARRAY['{"a": [1, null]}', '1'], ARRAY['{']);
CALL check_type('numeric(3, 1)[]', ARRAY['{1.25,NULL}', '{{1},{2}}'], ARRAY['{100}']);
CALL check_type('int4multirange', ARRAY['{[1,3],[4,9)}', '{}']);
CALL check_type('interval', '{"1 day 02:00",P1Y}');
CALL check_type('bytea', ARRAY['\\x00ff', 'abc']);

-- Spellings that only newer versions accept.
CREATE TABLE t (i int, d numeric);
CALL compare('COPY t FROM :input (parallel 1)', E'0x1F\t0b11\n1_000\t1_0.5\n', shown => 'nothing');
-- A binary value meets the column's typmod.
DROP TABLE t;
CREATE TABLE t (d numeric(4, 1), z timestamp(0), c char(3), v varchar(2));
CALL write_rows($$SELECT 1.25, timestamp '2024-01-01 00:00:00.5', 'a', 'ab  '$$, 'FORMAT binary');
CALL compare('COPY t FROM :input (FORMAT binary, parallel 1)', probe => 'TABLE t');
