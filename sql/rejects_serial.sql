-- on_error reject where rows go one at a time: triggers, functions, views and foreign tables.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

SET parallel_copy.on_fallback = notice;
\set SHOW_CONTEXT never

-- What a BEFORE trigger wrote for a rejected row is undone. Its error's class decides whether it rejects.
CREATE FUNCTION judge() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.code IS NOT NULL THEN
        RAISE 'refused' USING ERRCODE = NEW.code;
    END IF;
    RETURN CASE WHEN NEW.id > 0 THEN NEW END;
END $$;
CREATE TABLE t (id int PRIMARY KEY, code text);
CREATE TRIGGER a BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER b BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION judge();
CALL write_bytes(E'1,\n2,22000\n3,23514\n4,54000\n0,\n1,\n');
COPY t FROM :input (FORMAT csv, :keep, parallel 2);
TABLE rejects;
SELECT entry FROM audit ORDER BY n;
CALL write_bytes(E'5,\n6,P0001\n');
COPY t FROM :input (FORMAT csv, :keep, parallel 2);
TABLE t;

-- A view.
CREATE TABLE behind (id int PRIMARY KEY);
CREATE VIEW v AS TABLE behind;
CREATE FUNCTION pass_on() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO behind VALUES (NEW.id); RETURN NEW; END';
CREATE TRIGGER instead INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION pass_on();
CALL write_bytes(E'1\nx\n1\n2\n');
COPY v FROM :input (on_error reject, parallel 2);
TABLE behind;
COPY v FROM :input (on_conflict ignore, parallel 2);

-- A worker could run this check, but not recover from its errors.
CREATE FUNCTION is_odd(n int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS 'BEGIN RETURN n % 2 = 1; END';
CREATE TABLE odd (n int CHECK (is_odd(n)));
COPY odd FROM :input (on_error reject, parallel 2);

-- A foreign table. What the remote side refuses ends the load.
SET client_min_messages = warning;
CREATE EXTENSION postgres_fdw;
RESET client_min_messages;
SELECT split_part(current_setting('unix_socket_directories'), ',', 1) AS sockets,
       current_setting('port') AS port \gset
CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host :'sockets', port :'port', dbname :'DBNAME');
CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;
CREATE FOREIGN TABLE far (id int) SERVER loopback OPTIONS (table_name 'behind');
CALL write_bytes(E'3\nx\n4\n5\n');
COPY far FROM :input (on_error reject, parallel 2);
CALL write_bytes(E'6\n1\n7\n');
COPY far FROM :input (on_error reject, parallel 0);
COPY far FROM :input (on_conflict ignore, parallel 0);

-- A foreign partition whose first row is rejected.
CREATE TABLE parted (id int) PARTITION BY RANGE (id);
ALTER TABLE parted ATTACH PARTITION far DEFAULT;
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE check_violation; END';
CREATE TRIGGER refuse BEFORE INSERT ON far FOR EACH ROW WHEN (NEW.id = 8) EXECUTE FUNCTION refuse();
CALL write_bytes(E'8\n9\n8\n10\n');
COPY parted FROM :input (on_error reject, parallel 0);
SELECT array_agg(id ORDER BY id) FROM behind;
