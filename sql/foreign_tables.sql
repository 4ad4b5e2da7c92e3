-- Foreign tables and partitions, through postgres_fdw back to this server.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE EXTENSION postgres_fdw;
SELECT split_part(current_setting('unix_socket_directories'), ',', 1) AS sockets,
       current_setting('port') AS port \gset
CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host :'sockets', port :'port', dbname :'DBNAME');
CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;

CREATE TABLE remote (id int PRIMARY KEY, kind int, note text CHECK (note <> 'bad'));
CREATE TABLE t (id serial, kind int, note text) PARTITION BY LIST (kind);
CREATE TABLE near PARTITION OF t FOR VALUES IN (0);
CREATE FOREIGN TABLE far (note text, kind int, id int NOT NULL) SERVER loopback OPTIONS (table_name 'remote');
ALTER TABLE t ATTACH PARTITION far FOR VALUES IN (1);
\set load 'COPY t (kind, note) FROM :input (FORMAT csv, parallel 2)'
\set counts 'SELECT tableoid::regclass::text, count(*), sum(id) FROM t GROUP BY 1 ORDER BY 1'

CALL write_rows('SELECT i % 2, noise(i, CASE i WHEN 7 THEN 100000 ELSE 9 END) FROM generate_series(1, 300) i',
                'FORMAT csv');
CALL compare(:'load', probe => :'counts');
ALTER SERVER loopback OPTIONS (ADD batch_size '16');
CALL compare(:'load', probe => :'counts');

-- The remote rows belong to the transaction.
BEGIN;
COPY t (kind, note) FROM :input (FORMAT csv, parallel 2);
SELECT count(*) FROM far;
ROLLBACK;
SELECT count(*) FROM far;

-- Remote and local errors.
ALTER SERVER loopback OPTIONS (SET batch_size '1');
CALL compare(:'load', E'0,a\n1,a\n1,bad\nx,a\n');
CALL compare(:'load', E'0,a\n1,a\nx,a\n1,bad\n');
ALTER SERVER loopback OPTIONS (SET batch_size '16');
-- An error in a batch has no line. On 15 stock COPY sends no batches, so there is nothing to compare.
CALL write_bytes(E'0,a\n1,a\n1,bad\n0,a\n');
\set VERBOSITY terse
COPY t (kind, note) FROM :input (FORMAT csv, parallel 2);
\set VERBOSITY default

-- A row that the remote side drops is not counted.
CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER skip BEFORE INSERT ON remote FOR EACH ROW WHEN (NEW.note = 'skip') EXECUTE FUNCTION skip();
CALL compare(:'load', E'0,a\n1,skip\n1,a\n');

-- A rule can make the other server report more rows than a batch had.
CREATE TABLE ruled (n int);
CREATE TABLE copies (n int);
CREATE RULE multiply AS ON INSERT TO ruled DO INSTEAD INSERT INTO copies SELECT NEW.n FROM generate_series(1, 1000);
CREATE FOREIGN TABLE behind (n int) SERVER loopback OPTIONS (table_name 'ruled', batch_size '2');
SET parallel_copy.on_fallback = silent;
SELECT run_copy($$COPY behind FROM PROGRAM 'seq 2' (parallel 0, blank_lines skip)$$, false);
SET parallel_copy.on_fallback = error;

-- AFTER triggers fire in file order, for local and foreign rows alike.
ALTER SERVER loopback OPTIONS (SET batch_size '1');
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (entry) VALUES (concat_ws(' ', TG_WHEN, NEW));
    RETURN NEW;
END $$;
CREATE TRIGGER late AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
CALL compare(:'load', E'0,a\n1,b\n0,c\n1,d\n');
SELECT entry FROM audit ORDER BY n;

-- An unsafe BEFORE trigger makes the load serial, on a foreign partition too.
SET parallel_copy.on_fallback = notice;
CREATE TRIGGER early BEFORE INSERT ON far FOR EACH ROW EXECUTE FUNCTION note();
CALL compare(:'load');
DROP TRIGGER early ON far;

-- For a foreign table as the target, workers only parse.
CALL compare('COPY far FROM :input (FORMAT csv, parallel 2)', E'a,1,1\n');
