-- Where only the leader can store the rows, workers still parse them.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

\set load 'COPY t (n, s, x, ts, d, j, a, b, e, p) FROM :input (FORMAT csv, parallel 2)'
\set SHOW_CONTEXT never
CREATE VIEW workers AS
    SELECT count(DISTINCT process) > 0 AS workers_parsed FROM parallel_copy.last_load()
    WHERE process LIKE 'worker%' AND stage = 'parsing rows';
CREATE TYPE mood AS ENUM ('low', 'high');
-- Its check sees the earlier rows, so the leader must convert such values.
CREATE FUNCTION is_known(n int) RETURNS boolean LANGUAGE plpgsql AS
    'BEGIN RETURN n <= (SELECT count(*) + 2 FROM audit); END';
CREATE DOMAIN known AS int NOT NULL CHECK (is_known(VALUE));
CREATE TABLE t (id serial, n int PRIMARY KEY, gone int, s varchar(20), x numeric CHECK (x < 9000), ts timestamptz,
                d date, j jsonb, a int[], b bytea, e mood, p known);
ALTER TABLE t DROP gone;

-- The trigger writes, in a subtransaction, sees the earlier rows, and runs any command that a row names.
CREATE FUNCTION log_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (entry) SELECT NEW::text || max(n) FROM t;
    IF NEW.j ? 'run' THEN
        EXECUTE NEW.j ->> 'run';
    END IF;
    RETURN CASE WHEN NEW.n % 100 > 0 THEN NEW END;
EXCEPTION WHEN undefined_table THEN
    RETURN NULL;
END $$;
CREATE TRIGGER log_row BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION log_row();

-- Writes 300 rows, of which row 222 has "value" in place of one field.
CREATE PROCEDURE write_input(field text = '', value text = '', line_end text = E'\n') LANGUAGE plpgsql AS $$
DECLARE
    content text := (
        SELECT string_agg(coalesce(CASE WHEN i = 222 AND name = field THEN value ELSE usual END, '')
                          || CASE name WHEN 'p' THEN CASE WHEN i < 300 THEN line_end ELSE '' END ELSE ',' END,
                          '' ORDER BY i, place)
        FROM generate_series(1, 300) i, LATERAL (VALUES
            (1, 'n', i::text), (2, 's', CASE i % 3 WHEN 0 THEN E'"two\nlines"' WHEN 1 THEN 'one' END),
            (3, 'x', i || '.5'), (4, 'ts', '2024-01-02 03:04:05'), (5, 'd', '01/02/2024'), (6, 'j', '[1]'),
            (7, 'a', '"{1,NULL}"'), (8, 'b', '\x00ff'), (9, 'e', CASE WHEN i % 2 = 0 THEN 'low' END),
            (10, 'p', i::text)) fields (place, name, usual));
BEGIN
    CALL write_bytes(convert_to(content, 'UTF8'));
END $$;

CALL write_input();
CALL compare(:'load');
TABLE workers;
SELECT kind, name, runs_in FROM parallel_copy.explain('t') WHERE name IN ('t', 'n', 'e', 'log_row');
SET parallel_copy.on_fallback = silent;
CALL compare(:'load' || ' WHERE n < 300');
CALL write_input(line_end => E'\r\n');
CALL compare(:'load');

-- Errors of a worker's field, of the leader's, of the row's form, and of the table.
CALL write_input('x', 'bad');
CALL compare(:'load');
CALL write_input('x', 'bad', E'\r\n');
CALL compare(:'load');
CALL write_input('e', 'bad');
CALL compare(:'load');
CALL write_input('p', NULL);
CALL compare(:'load');
CALL write_input('p', '1,2');
CALL compare(:'load');
CALL write_input('x', '9000');
CALL compare(:'load');
CALL write_input('n', '1');
CALL compare(:'load');

-- A row too large for a parcel.
CALL write_input('b', repeat('b', 600000));
CALL compare(:'load');

-- Later rows follow the settings that a trigger has changed.
CALL write_input('j', $$"{""run"": ""SET LOCAL DateStyle = DMY""}"$$);
CALL compare(:'load', probe => 'SELECT count(*) FROM t WHERE d = ''2024-02-01''');
CALL write_input('j', $$"{""run"": ""SET LOCAL TimeZone = -5""}"$$);
CALL compare(:'load', probe => 'SELECT count(DISTINCT ts) FROM t');
-- It may fail in its subtransaction, change the catalogs, and have workers of its own.
CALL write_input('j', $$"{""run"": ""TABLE absent""}"$$);
CALL compare(:'load');
CALL write_input('j', $$"{""run"": ""CREATE TABLE made (); DROP TABLE made""}"$$);
CALL compare(:'load');
CALL write_input('j', format($$"{""run"": ""SET LOCAL %s = on; SELECT count(*) FROM pg_am""}"$$, :'force_setting'));
CALL compare(:'load');

-- Later rows follow a type that it has changed.
CALL write_input('j', $$"{""run"": ""SET LOCAL TimeZone = -5; ALTER TYPE mood RENAME VALUE 'low' TO 'gone'""}"$$);
CALL compare(:'load', shown => 'code');

-- Rejects and conflicts.
TRUNCATE t, audit;
ALTER TABLE t ALTER p TYPE int;
CALL write_input('x', 'bad');
COPY t (n, s, x, ts, d, j, a, b, e, p) FROM :input (FORMAT csv, parallel 2, on_error reject, reject_table 'bad');
CALL write_input('e', 'bad');
COPY t (n, s, x, ts, d, j, a, b, e, p) FROM :input
    (FORMAT csv, parallel 2, on_error reject, reject_table 'bad', on_conflict update);
SELECT *, (SELECT count(*) FROM t) FROM workers;
SELECT line, column_name, sqlstate, encode(raw, 'escape') FROM bad;

-- A view. A value's notice comes once.
DROP TABLE t;
CREATE TABLE t (a int, b int, c int, d int, e int, f int, g int, q tsquery);
CREATE VIEW v AS TABLE t;
CREATE FUNCTION redirect() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO t SELECT NEW.*; RETURN NEW; END';
CREATE TRIGGER redirect INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION redirect();
CALL write_rows($$SELECT i, i, i, i, i, i, i, CASE i WHEN 400 THEN '' ELSE 'a & b' END FROM generate_series(1, 500) i$$);
SET parallel_copy.on_fallback = error;
CALL compare('COPY v FROM :input (parallel 2)');
TABLE workers;

-- With too few columns to repay them, the load is stock COPY's.
CALL write_rows('SELECT generate_series(1, 500)');
COPY v (a) FROM :input (parallel 2);
SELECT kind, name, runs_in, reason FROM parallel_copy.explain('v', '{a,b,c}');
SELECT kind, name, runs_in, reason FROM parallel_copy.explain('v', '{q}');

-- A foreign table, which only the leader connects to.
CREATE EXTENSION postgres_fdw;
SELECT split_part(current_setting('unix_socket_directories'), ',', 1) AS sockets,
       current_setting('port') AS port \gset
CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host :'sockets', port :'port', dbname :'DBNAME', batch_size '16');
CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;
CREATE TABLE remote (a int PRIMARY KEY, b int, c int, d int, e int, f int, g int, s text);
CREATE FOREIGN TABLE far (a int, b int, c int, d int, e int, f int, g int, s text)
    SERVER loopback OPTIONS (table_name 'remote');
CALL write_rows('SELECT i % 400, i, i, i, i, i, i, ''row '' || i FROM generate_series(1, 500) i');
COPY far FROM :input (parallel 2, on_conflict ignore);
SELECT workers_parsed, count(*), max(g), bool_and(s = 'row ' || g) FROM workers, remote GROUP BY 1;
SET client_min_messages = warning;
DROP EXTENSION postgres_fdw CASCADE;
