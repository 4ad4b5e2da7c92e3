-- Each row gets the sequence value that stock COPY would give it.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '100B';
CREATE TABLE t (n int, a serial PRIMARY KEY, b int8 GENERATED ALWAYS AS IDENTITY (START 100 INCREMENT -3 MAXVALUE 100));
\set load 'COPY t (n) FROM :input (parallel 3)'
\set state 'SELECT currval(''t_a_seq''), lastval(), last_value, nextval(''t_a_seq'') FROM t_a_seq'
CALL write_rows('SELECT generate_series(1, 1000)');

CALL compare(:'load', probe => :'state');
SELECT count(*) FROM t WHERE a = n AND b = 103 - 3 * n;
-- Rows that WHERE drops have used their values.
CALL compare(:'load' || ' WHERE n % 10 = 3 AND a > 500', probe => :'state');
ALTER SEQUENCE t_a_seq CACHE 64 INCREMENT 5;
CALL compare(:'load', before => $$SELECT nextval('t_a_seq')$$, probe => :'state');
CALL compare('COPY t (n, a) FROM :input (parallel 2)', E'1\t5\n', probe => 'SELECT last_value, is_called FROM t_a_seq');
CALL compare('COPY t (b) FROM :input (parallel 2)', E'5\n', probe => 'TABLE t');
CALL compare(:'load', '', probe => 'SELECT is_called FROM t_a_seq');

-- Values that are drawn in blocks, up to the very end of their sequence.
SET parallel_copy.chunk_size = '2kB';
ALTER SEQUENCE t_a_seq CACHE 1 INCREMENT 7 MAXVALUE 6994;
CALL compare(:'load', repeat(E'1\n', 1000), probe => 'SELECT currval(''t_a_seq''), lastval(), last_value FROM t_a_seq');
CALL compare(:'load', repeat(E'1\n', 1001));
ALTER SEQUENCE t_a_seq AS bigint MAXVALUE 9223372036854775807;
CALL compare(:'load', before => $$SELECT setval('t_a_seq', 2147483000)$$);
ALTER SEQUENCE t_a_seq INCREMENT 4611686018427387904;
CALL compare(:'load', before => $$SELECT setval('t_a_seq', 1, false)$$);
ALTER SEQUENCE t_a_seq RESTART;
SET parallel_copy.chunk_size = '100B';

-- Exhaustion is an error of the line that meets it, unless an earlier line is bad.
ALTER SEQUENCE t_a_seq CACHE 1 INCREMENT 1 MAXVALUE 700;
CALL write_rows('SELECT generate_series(1, 700)');
CALL compare(:'load');
CALL write_rows('SELECT generate_series(1, 1000)');
CALL compare(:'load');
CALL compare(:'load', repeat(E'1\n', 699) || E'bad\n1\n1\n');
CALL compare(:'load', repeat(E'1\n', 700) || E'bad\n');
ALTER SEQUENCE t_a_seq CYCLE;
CALL compare(:'load', repeat(E'1\n', 1000));

-- One sequence for several columns, inside expressions, on a partitioned table.
DROP TABLE t;
CREATE TABLE t (n int, a int2, b text) PARTITION BY HASH (a);
CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE SEQUENCE s OWNED BY t.a;
ALTER TABLE t ALTER a SET DEFAULT nextval('s'), ALTER b SET DEFAULT 'no. ' || nextval('s') * 10 + nextval('s');
CALL compare(:'load', probe => $$SELECT max(a), currval('s') FROM t$$);
CALL compare(:'load', before => $$SELECT setval('s', 32000)$$);

-- A call that only some rows make, or one that depends on an earlier call, stays serial.
SET parallel_copy.on_fallback = notice;
ALTER TABLE t ALTER b SET DEFAULT CASE WHEN random() < 2 THEN nextval('s') END;
CALL compare(:'load');
ALTER TABLE t ALTER b SET DEFAULT currval('s');
CALL compare(:'load');
ALTER TABLE t ALTER b DROP DEFAULT;
CALL compare(:'load' || $$ WHERE nextval('s') > 100$$);

-- A value under a cast.
SET parallel_copy.on_fallback = error;
CALL write_bytes(E'1\ta\n');
CREATE SEQUENCE numbers;
CREATE TABLE labelled (n int, s text, label varchar DEFAULT 'no ' || nextval('numbers'));
COPY labelled (n, s) FROM :input (parallel 2);
TABLE labelled;
