-- Statement and AFTER ROW triggers run in the leader, in file order, and may do anything.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '8B';
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.s = 'fail' THEN
        RAISE EXCEPTION 'row % refused', NEW.n;
    END IF;
    INSERT INTO audit (entry)
    VALUES (concat_ws(' ', TG_NAME, TG_TABLE_NAME, NEW.n, length(NEW.s), 'sees', (SELECT count(*) FROM t)));
    RETURN NULL;
END $$;
CREATE FUNCTION note_added() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (entry) SELECT concat_ws(' ', TG_NAME, string_agg(n::text, ',')) FROM added;
    RETURN NULL;
END $$;
CREATE TABLE t (n int, s text);
CREATE TRIGGER before_all BEFORE INSERT ON t EXECUTE FUNCTION note();
CREATE TRIGGER after_all AFTER INSERT ON t EXECUTE FUNCTION note();
CREATE TRIGGER each_row AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER even_row AFTER INSERT ON t FOR EACH ROW WHEN (NEW.n % 2 = 0) EXECUTE FUNCTION note();
CREATE TRIGGER transition AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION note_added();
CREATE CONSTRAINT TRIGGER deferred AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.n = 1)
    EXECUTE FUNCTION note();
CREATE VIEW entries AS SELECT entry FROM audit ORDER BY n;
\set load 'COPY t FROM :input (FORMAT csv, parallel 3)'

CALL compare(:'load', E'3,a\n1,' || noise(1, 50000) || E'\n2,c\n');
TABLE entries;
CALL compare(:'load', '', probe => 'TABLE entries');
CALL compare(:'load', E'1,a\n2,fail\n3,fail\n');
CALL compare(:'load', E'1,fail\nx,a\n');
CALL write_rows($$SELECT i * 37 % 500, 'a' FROM generate_series(1, 500) i$$, 'FORMAT csv');
CALL compare(:'load' || ' WHERE n <> 9', probe => 'SELECT count(*) FROM audit');

-- Disabled, replica and always triggers.
ALTER TABLE t DISABLE TRIGGER before_all, ENABLE REPLICA TRIGGER each_row, ENABLE ALWAYS TRIGGER even_row;
CALL compare(:'load', E'2,a\n', probe => 'TABLE entries');
SET session_replication_role = replica;
CALL compare(:'load', probe => 'TABLE entries');
RESET session_replication_role;

-- A WHEN clause that fails names its line.
CREATE TRIGGER divide AFTER INSERT ON t FOR EACH ROW WHEN (1 / NEW.n > 5) EXECUTE FUNCTION note();
CALL compare(:'load', E'1,a\n0,a\n2,a\n');

-- Partitions, one with another column order. Only the target's statement triggers fire.
DROP TABLE t;
CREATE TABLE t (n int, s text) PARTITION BY RANGE (n);
CREATE TABLE low (s text, n int);
ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (100);
CREATE TABLE high PARTITION OF t DEFAULT;
CREATE TRIGGER each_row AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER never AFTER INSERT ON low EXECUTE FUNCTION note();
CREATE TRIGGER transition AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION note_added();
CALL compare(:'load', E'1,a\n101,b\n2,c\n102,d\n');
TABLE entries;

-- A trigger that runs a parallel COPY of its own.
DROP TABLE t;
CREATE TABLE t (n int, s text);
CREATE FUNCTION load_more() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    COPY audit (entry) FROM PROGRAM 'seq 3' (parallel 2);
    RETURN NULL;
END $$;
CREATE TRIGGER nested AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION load_more();
CALL compare(:'load', E'1,a\n2,b\n', probe => 'SELECT count(*) FROM audit');
