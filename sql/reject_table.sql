-- The reject table: its name, an existing one, and privileges. Bad options.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

CREATE TABLE t (n int);
CALL write_bytes(E'1\nx\n');
\set load 'COPY t FROM :input (parallel 2, on_error reject'

-- It is made in the load's transaction, and added to by later loads.
BEGIN;
:load, reject_table 'Fresh');
ROLLBACK;
SELECT to_regclass('fresh');
:load, reject_table 'Fresh');
:load, reject_table 'test.fresh');
SELECT attname, atttypid::regtype, attnotnull FROM pg_attribute WHERE attrelid = 'fresh'::regclass AND attnum > 0;
SELECT target, line, count(DISTINCT loaded_at) FROM fresh GROUP BY 1, 2;
:load, reject_table 'pg_temp.brief');
SELECT count(*) FROM pg_temp.brief;

-- A name is only ever a name.
:load, reject_table '"a ""b""; DROP TABLE t; --"');
SELECT count(*) FROM "a ""b""; DROP TABLE t; --";
:load, reject_table 'x (a int); DROP TABLE t; --');
:load, reject_table '"open');
:load, reject_table 'a.b.c.d');
:load, reject_table 'nowhere.bad');
:load, reject_table 't');
:load, reject_table 'parallel_copy_rejects');
:load, reject_table 'parallel_copy_rejects');
SELECT count(*) FROM parallel_copy_rejects;
CREATE TABLE "Odd name" (n int);
COPY "Odd name" FROM :input (parallel 2, :keep);
SELECT target FROM bad;

-- An existing table may have more columns, in any order, and triggers.
\set VERBOSITY sqlstate
CREATE TABLE wider (id serial, raw bytea, message text, sqlstate char(5), column_name name, line int, file text,
                    target text, loaded_at timestamptz, state text DEFAULT 'new');
CREATE TRIGGER note AFTER INSERT ON wider EXECUTE FUNCTION note();
:load, reject_table wider);
SELECT id, line, column_name, sqlstate, raw, state, (SELECT count(*) FROM audit) AS statements FROM wider;
-- One that does not fit is refused even if no row is bad.
CALL write_bytes(E'1\n');
CREATE TABLE narrow (line bigint);
:load, reject_table narrow);
\set VERBOSITY terse

-- The caller's own rights apply.
CREATE ROLE regress_rejecter IN ROLE pg_read_server_files;
GRANT INSERT ON t TO regress_rejecter;
CALL write_bytes(E'1\nx\n');
SET ROLE regress_rejecter;
:load, reject_table mine);
:load, reject_table bad);
RESET ROLE;
GRANT INSERT ON bad TO regress_rejecter;
GRANT CREATE ON SCHEMA test TO regress_rejecter;
SET ROLE regress_rejecter;
:load, reject_table bad);
:load, reject_table mine);
SELECT relowner::regrole FROM pg_class WHERE oid = 'mine'::regclass;
RESET ROLE;
ALTER TABLE bad ENABLE ROW LEVEL SECURITY;
SET ROLE regress_rejecter;
:load, reject_table bad);
RESET ROLE;
DROP OWNED BY regress_rejecter;
DROP ROLE regress_rejecter;

-- Bad options.
COPY t FROM 'unread' (parallel 2, reject_table bad);
COPY t FROM 'unread' (parallel 2, on_error reject, reject_table '');
COPY t FROM 'unread' (parallel 2, on_error reject, reject_limit -1);
COPY t FROM 'unread' (parallel 2, on_error reject, reject_limit 'many');
COPY t FROM 'unread' (parallel 2, on_error reject, on_error ignore);
COPY t FROM 'unread' (parallel 2, on_conflict replace);
COPY t FROM 'unread' (parallel 2, on_conflict);
COPY t FROM 'unread' (parallel 2, conflict_key (n));
-- Versions word these differently.
\set VERBOSITY sqlstate
COPY t FROM :input (parallel 2, reject_limit 1);
