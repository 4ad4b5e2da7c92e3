-- BEFORE triggers that run a query, so that their marking decides.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '16B';
CREATE TABLE t (n int UNIQUE, s text NOT NULL, g int GENERATED ALWAYS AS (length(s)) STORED);
CREATE FUNCTION edit() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    PERFORM;
    CASE NEW.s
        WHEN 'skip' THEN RETURN NULL;
        WHEN 'fail' THEN RAISE EXCEPTION 'row % refused', NEW.n USING DETAIL = 'By ' || TG_NAME || '.';
        WHEN 'tell' THEN RAISE NOTICE 'row %', NEW.n;
        WHEN 'null' THEN NEW.s := NULL;
        WHEN 'grow' THEN NEW.s := repeat('x', 100000);
        WHEN 'move' THEN NEW.n := NEW.n + 100;
        ELSE NEW.s := NEW.s || TG_ARGV[0];
    END CASE;
    RETURN NEW;
END $$;
CREATE TRIGGER b BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.n = 1) EXECUTE FUNCTION edit('b');
CREATE TRIGGER a BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION edit('a');
\set load 'COPY t FROM :input (FORMAT csv, parallel 3)'

CALL compare(:'load', E'1,x\n2,skip\n3,x\n4,grow\n', probe => 'SELECT n, left(s, 3), g FROM t');
CALL compare(:'load', E'1,x\n2,fail\n3,fail\n');
CALL compare(:'load', E'1,x\n2,null\n');
CALL compare(:'load', E'102,x\n2,move\n');
-- Notices come in file order, and none from beyond an error.
CALL compare(:'load', E'2,tell\n3,long enough\n4,tell\n5,long enough\n6,tell\n7,fail\n8,long enough\n9,tell\n');

-- On a partition, which the row may not leave.
DROP TABLE t;
CREATE TABLE t (n int, s text) PARTITION BY RANGE (n);
CREATE TABLE low (s text, n int);
ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (100);
CREATE TABLE high PARTITION OF t DEFAULT;
CREATE TRIGGER a BEFORE INSERT ON low FOR EACH ROW EXECUTE FUNCTION edit('a');
CALL compare(:'load', E'1,x\n2,skip\n100,skip\n', probe => 'TABLE t');
CALL compare(:'load', E'1,x\n2,move\n');

-- Any other trigger makes the load serial, unless it would not fire.
SET parallel_copy.on_fallback = notice;
ALTER FUNCTION edit VOLATILE;
CALL compare(:'load', E'1,x\n');
ALTER FUNCTION edit PARALLEL UNSAFE;
CALL compare(:'load');
ALTER FUNCTION edit STABLE;
CALL compare(:'load');
SET parallel_copy.on_fallback = error;
SET session_replication_role = replica;
CALL compare(:'load', probe => 'TABLE t');
RESET session_replication_role;
ALTER TABLE low DISABLE TRIGGER a;
CREATE TRIGGER other BEFORE UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION edit();
CALL compare(:'load', probe => 'TABLE t');

-- A statement trigger may make the load unsafe after it has begun.
CREATE FUNCTION make_unsafe() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    ALTER TABLE low ENABLE TRIGGER a;
    RETURN NULL;
END $$;
CREATE TRIGGER first BEFORE INSERT ON t EXECUTE FUNCTION make_unsafe();
SET parallel_copy.on_fallback = notice;
CALL compare(:'load', E'1,x\n100,x\n', before => 'ALTER TABLE low DISABLE TRIGGER a', probe => 'TABLE t');
