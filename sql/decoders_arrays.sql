-- Arrays are stored as array_in stores them, and what it refuses is refused.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/decoders.psql

CREATE PROCEDURE check_array(type text, a text, b text, alphabet text = '') LANGUAGE plpgsql AS $$
DECLARE
    spellings constant text[] := ARRAY(
        SELECT format(pattern, a, b, repeat(a || ',', 6), repeat(b || ',', 700))
        FROM unnest(ARRAY['{}', '{%s}', '{%s,%s}', '{NULL}', '{%s,null,%s}', '{%3$sNULL,%2$s}', '{%3$s%3$sNULL,NULL}',
                          '{%4$s%1$s}', '{%4$sNULL}', '{{%s},{%s}}', '[0:1]={%s,%s}', '{ %s , %s }',
                          '{{%s,%s},{NULL,%1$s},{%2$s,%2$s}}', '{{{%s},{%s}},{{%1$s},{NULL}}}',
                          '{{%4$sNULL},{%4$s%1$s}}', '{{{{{{%s,%s}}}}}}']) pattern);
BEGIN
    CALL check_type(type || '[]', spellings, E'{}",\\ \vN' || alphabet);
END $$;

CALL check_array('int2', '-32768', '"7"', '019-');
CALL check_array('int4', '2147483647', '-1', '019-');
CALL check_array('int8', '1', '-9223372036854775808', '019-');
CALL check_array('real', '-0.012345678', '1.5e-05', '019-.e');
CALL check_array('float8', '0.1234567890123456', 'NaN', '019-.e');
CALL check_array('numeric(5, 2)', '1.005', '100', '019-.');
CALL check_array('boolean', 't', 'false');
CALL check_array('uuid', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'A0EEBC999C0B4EF8BB6D6BB9BD380A11');
CALL check_array('timestamptz(0)', '"2024-01-01 10:00:00.5+05"', '1/2/2003', '019');
CALL check_array('interval', '"1 day"', '02:00:00', '019');
CALL check_array('inet', '10.0.0.1', '::1', '019');
CALL check_array('bytea', '"\\x00ff01"', '"\\x"');
CALL check_array('jsonb', '"{\"a\": 1}"', '[]');
CALL check_array('text', 'a', '"two words"', 'é');
CALL check_array('text', '"NULL"', '"\"\\,}"');
CALL check_array('text', '""', repeat('x', 130));
CALL check_array('varchar(3)', 'ééé', '"a "', 'é');
CALL check_array('char(3)', 'é', '""', 'é');

CREATE TYPE mood AS ENUM ('sad', 'so so', 'NULL');
CALL check_array('mood', 'sad', '"so so"');
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
CALL check_array('positive', '1', '20', '0-');
CREATE DOMAIN list AS int8[];
CALL check_array('list', '"{1,NULL}"', '"{}"');

-- Shapes that are not rectangular, on which versions differ, and too many dimensions.
CALL check_type('text[]', ARRAY['{{a},{b,c}}', '{{a,b},{c}}', '{{a},b}', '{a,{b}}', '{{},{}}', '{{}}', '{{a},{}}',
                                '{{{a}},{b}}', '{{a},{{b}}}', '{{{a},{b}},{{c}}}', '{{a}{b}}', '{{a},{b},}', '{{a}}}',
                                '{{a}},{{b}}', '{{{{{{{a}}}}}}}', '{{"},{"},{"\"}"}}', '{{a\},{b}}'], '{}",\ a');

-- Other syntaxes, and elements without a decoder.
CALL check_type('int2vector', ARRAY['1 2', '{1,2}'], '1 ');
CALL check_array('int4range', '"[1,2)"', 'empty');

SET array_nulls = off;
CALL check_array('text', 'a', 'NULL');
CALL check_array('int4', '1', '2');
