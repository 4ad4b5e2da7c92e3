-- Foreign keys.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE TABLE parent (id int8 PRIMARY KEY, code text, UNIQUE (code, id));
INSERT INTO parent SELECT i, 'c' || i FROM generate_series(1, 100) i;
CREATE TABLE t (id int PRIMARY KEY, p int REFERENCES parent, code varchar(9));
\set load 'COPY t FROM :input (FORMAT csv, parallel 3)'

CALL write_rows('SELECT i, nullif(i % 51, 0), NULL FROM generate_series(1, 3000) i', 'FORMAT csv');
CALL compare(:'load');
-- The parents in use are locked, and no others.
BEGIN;
TRUNCATE t;
COPY t FROM :input (FORMAT csv, parallel 3);
SELECT count(*), min(id), max(id) FROM parent WHERE xmax = pg_current_xact_id()::xid;
ROLLBACK;

-- The first bad row is reported, but any other error comes before it.
CALL write_rows('SELECT i, CASE WHEN i > 2000 THEN 9000 - i ELSE 1 END, NULL FROM generate_series(1, 3000) i',
                'FORMAT csv');
CALL compare(:'load');
CALL compare(:'load', E'1,999,\nx,1,\n');
SET session_replication_role = replica;
CALL compare(:'load', E'1,999,\n');
RESET session_replication_role;

-- Composite keys. With two constraints broken, the earlier row decides.
ALTER TABLE t ADD CONSTRAINT pair FOREIGN KEY (code, p) REFERENCES parent (code, id);
CALL compare(:'load', E'1,1,c1\n2,2,\n3,,other\n');
CALL compare(:'load', E'1,1,c1\n2,1,c2\n3,999,\n');
CALL compare(:'load', E'1,999,c1\n');
ALTER TABLE t DROP CONSTRAINT pair, ADD CONSTRAINT pair FOREIGN KEY (code, p) REFERENCES parent (code, id) MATCH FULL;
CALL compare(:'load', E'1,1,c1\n2,,\n');
CALL compare(:'load', E'1,1,c1\n2,2,\n');

-- A row may refer to a later one.
DROP TABLE t;
CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t);
CALL write_rows('SELECT i, 1001 - i FROM generate_series(1, 1000) i', 'FORMAT csv');
CALL compare(:'load');
CALL compare(:'load', E'1,1\n2,3\n');

-- A deferred check waits for the commit, and skips rows that are gone by then.
DROP TABLE t;
CREATE TABLE t (id int, p int REFERENCES parent INITIALLY DEFERRED);
CALL write_bytes(E'1,101\n2,102\n3,102\n');
BEGIN;
COPY t FROM :input (FORMAT csv, parallel 2);
INSERT INTO parent VALUES (101);
DELETE FROM t WHERE id = 2;
COMMIT;
BEGIN;
COPY t FROM :input (FORMAT csv, parallel 2);
INSERT INTO parent VALUES (101);
DELETE FROM t WHERE p = 102;
COMMIT;
TABLE t;

-- An earlier trigger may supply the parent.
DROP TABLE t;
CREATE TABLE t (id int, p int REFERENCES parent);
CREATE FUNCTION add_parent() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO parent VALUES (NEW.p) ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER "Add" AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION add_parent();
CALL compare(:'load', E'1,201\n2,202\n3,201\n', before => 'DELETE FROM parent WHERE id > 200');

-- Both sides partitioned.
DROP TABLE t, parent;
CREATE TABLE parent (id numeric PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE parent_low PARTITION OF parent FOR VALUES FROM (0) TO (10);
CREATE TABLE parent_high PARTITION OF parent DEFAULT;
INSERT INTO parent VALUES (1), (11);
CREATE TABLE t (id int, p numeric CONSTRAINT has_parent REFERENCES parent) PARTITION BY LIST (id);
CREATE TABLE one (p numeric, id int);
ALTER TABLE t ATTACH PARTITION one FOR VALUES IN (1);
CREATE TABLE others PARTITION OF t DEFAULT;
CALL compare(:'load', E'1,1\n2,1.0\n1,11\n2,11\n');
CALL compare(:'load', E'1,1\n1,2.50\n2,2.5\n');
