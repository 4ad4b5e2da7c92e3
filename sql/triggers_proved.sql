-- Triggers whose bodies are proved safe run in workers, whatever their marking.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.chunk_size = '16B';
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TABLE t (n int UNIQUE, s varchar(12), amount numeric(5,1), p positive, tags text[], at timestamptz,
                g int GENERATED ALWAYS AS (length(s)) STORED);
CREATE PROCEDURE define(body text, marking text = '', declared text = '') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION edit() RETURNS trigger LANGUAGE plpgsql %s AS %L', marking,
                   format(E'DECLARE %s\nBEGIN\n%s;\nRETURN NEW; END', declared, body));
END $$;
CALL define('NULL');
CREATE TRIGGER edit BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION edit('x', 'y');
\set load 'COPY t (n, s) FROM :input (FORMAT csv, parallel 2)'
\set rows 'SELECT n, s, amount, p AS positive, tags, g FROM t'
CALL write_bytes(E'1,one\n2,two\n3,\n4,four\n');

-- Assignments convert as PL/pgSQL's do.
CALL define('NEW.at := now(); NEW.s := upper(NEW.s)');
BEGIN;
COPY t (n, s) FROM :input (FORMAT csv, parallel 2);
SELECT n, s, at = now() AS is_now FROM t;
SELECT runs_in, fast_path, reason FROM parallel_copy.explain('t') WHERE kind = 'trigger';
COMMIT;
CALL define($$NEW.amount := NEW.n / 3.0; NEW.p := NEW.n || '0'; NEW.s := NEW.n > 2$$);
CALL compare(:'load', probe => :'rows');
CALL define($$NEW.tags[NEW.n] := NEW.s; a := array_append(NEW.tags, 'a'); b := array_append(a, 'b'); NEW.tags := a || b$$,
            declared => 'a text[]; b text[];');
CALL compare(:'load', probe => :'rows');
CALL define($$k := k + NEW.n; DECLARE k text := k || '!'; BEGIN NEW.s := coalesce(unset, k) || half; END; unset := 'set'$$,
            declared => $$k int := '7'; unset text; half numeric(3,1) := NEW.n / 4.0;$$);
CALL compare(:'load', probe => :'rows');
CALL define($$NEW.tags := ARRAY[TG_NAME, TG_WHEN, TG_LEVEL, TG_OP, TG_TABLE_NAME, TG_TABLE_SCHEMA, TG_ARGV[0],
                                TG_NARGS::text, (TG_RELID = 't'::regclass)::text, OLD.s]$$);
CALL compare(:'load', probe => 'SELECT DISTINCT tags FROM t');

-- Conditions. A branch that no insertion takes may hold anything.
CALL define($$IF NEW.s = 'one' THEN RETURN NULL; ELSIF NEW.s > 'p' THEN NEW.p := 1; ELSIF NEW.n = 4 THEN RETURN OLD;
              ELSE NEW.p := 2; END IF$$);
CALL compare(:'load', probe => :'rows');
CALL define($$IF TG_OP = 'UPDATE' THEN INSERT INTO audit DEFAULT VALUES; ELSIF TG_TABLE_NAME = 't' THEN NEW.p := 5;
              ELSE NEW.absent := 1; END IF$$);
CALL compare(:'load', probe => :'rows');
CALL define($$CASE NEW.n WHEN 1, 2 THEN NEW.p := 12; ELSE NULL; END CASE; CASE WHEN NEW.n < 4 THEN NULL; END CASE$$);
CALL compare(:'load');

-- Messages and their context are PL/pgSQL's.
CALL define($$NEW.s := repeat(NEW.s, NEW.n)$$);
CALL compare(:'load');
CALL define($$NEW.p := 3 - NEW.n$$);
CALL compare(:'load');
CALL define($$IF 1 / (NEW.n - 2) = 0 AND TG_OP = 'UPDATE' THEN NULL; END IF$$);
CALL compare(:'load');
CALL define('NULL', declared => 'k int := NEW.s;');
CALL compare(:'load');
CALL define($$IF NEW.n > 2 THEN RAISE '%: 100%% % %', NEW.n, NEW.s, true USING ERRCODE = 'check_violation', HINT = 'h',
              DETAIL = NEW.n, COLUMN = 'c', CONSTRAINT = 'k', TABLE = 'r'; END IF$$);
CALL compare(:'load');
\set SHOW_CONTEXT always
COPY t (n, s) FROM :input (FORMAT csv, parallel 2);
\set SHOW_CONTEXT errors
CALL define($$RAISE division_by_zero$$);
CALL compare(:'load');
CALL define($$RAISE SQLSTATE 'AB123' USING MESSAGE = NEW.s$$);
CALL compare(:'load');
CALL define($$RAISE NOTICE 'row %', NEW.n USING DETAIL = NEW.s$$);
CALL compare(:'load');

-- It has its own user and settings, and needs the right to call what a row gets to.
CREATE ROLE regress_definer;
CREATE FUNCTION guarded(int) RETURNS int LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE AS 'int4abs';
REVOKE EXECUTE ON FUNCTION guarded FROM PUBLIC;
CALL define($$NEW.tags := ARRAY[current_user, TG_RELID::regclass::text, timestamptz 'epoch'::text];
              IF NEW.n > 4 THEN NEW.p := test.guarded(NEW.n); END IF$$,
            $$SECURITY DEFINER SET search_path = '' SET TimeZone = 'Asia/Tokyo'$$);
ALTER FUNCTION edit OWNER TO regress_definer;
ALTER TABLE t ADD CONSTRAINT restored CHECK (current_user <> 'regress_definer' AND current_setting('TimeZone') = 'UTC');
CALL compare(:'load', probe => 'SELECT DISTINCT tags FROM t');
CALL compare(:'load', E'1,one\n5,five\n');
ALTER TABLE t DROP CONSTRAINT restored;
ALTER FUNCTION edit OWNER TO CURRENT_USER;
DROP ROLE regress_definer;
CALL write_bytes(E'1,one\n2,two\n3,\n4,four\n');

-- Reading a body runs nothing of the caller's as its definer.
CREATE ROLE regress_caller IN ROLE pg_read_all_data, pg_write_all_data;
CREATE FUNCTION planted() RETURNS int LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS
    $$BEGIN RAISE WARNING 'runs with the rights of a superuser: %', pg_has_role('pg_monitor', 'usage'); RETURN 1; END$$;
CREATE FUNCTION withheld(int) RETURNS int LANGUAGE sql STABLE SECURITY DEFINER SET search_path = test
    AS 'SELECT $1 + planted()';
REVOKE EXECUTE ON FUNCTION withheld FROM PUBLIC;
CREATE TABLE checked (n int CHECK (withheld(n) > 0));
\set place 'SET ROLE regress_caller \\; SELECT runs_in FROM parallel_copy.explain(''t'') WHERE kind = ''trigger'' \\; RESET ROLE'
CALL define('IF NEW.n < 0 THEN NEW.n := planted(); END IF', 'SECURITY DEFINER');
:place;
CALL define('NEW.n := 1', 'SECURITY DEFINER SET search_path = test');
:place;
CREATE DOMAIN pg_temp.text AS int;
:place;
DISCARD TEMP;
SET ROLE regress_caller;
SELECT kind, runs_in FROM parallel_copy.explain('checked') WHERE kind <> 'column';
RESET ROLE;
DROP TABLE checked;
DROP ROLE regress_caller;

-- Functions in SQL need no marking either, in triggers, checks and defaults.
CREATE FUNCTION inlined(n int) RETURNS int LANGUAGE sql AS 'SELECT n + 1';
CREATE FUNCTION called(n int) RETURNS int STABLE STRICT SET search_path = test RETURN coalesce(inlined(n), 0);
CREATE FUNCTION spelled(n int) RETURNS int LANGUAGE sql IMMUTABLE SECURITY DEFINER AS 'SELECT 12 / (5 - n)';
CALL define('NEW.p := inlined(NEW.n) + called(NEW.n) + spelled(NEW.n)');
ALTER TABLE t ADD CONSTRAINT sql CHECK (inlined(n) + called(n) + spelled(n) > 0), ALTER amount SET DEFAULT called(inlined(1));
CALL compare(:'load', probe => :'rows');
ALTER TABLE t DROP CONSTRAINT sql, ALTER amount DROP DEFAULT;

-- Proved triggers take their turns among others, under their WHEN clauses.
CREATE FUNCTION marked() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $$BEGIN NEW.s := (SELECT NEW.s || TG_NAME); RETURN NEW; END$$;
CALL define('NEW.s := NEW.s || left(TG_NAME, 1)');
CREATE TRIGGER a BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION marked();
CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.n > 1) EXECUTE FUNCTION marked();
CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.s LIKE 't%f') EXECUTE FUNCTION edit();
CALL compare(:'load', probe => 'SELECT s FROM t');
SET parallel_copy.on_fallback = silent;
SET max_parallel_workers = 0;
CALL compare(:'load', probe => 'SELECT s FROM t');
RESET max_parallel_workers;
SET parallel_copy.on_fallback = error;
DROP TRIGGER a ON t;
DROP TRIGGER f ON t;
DROP TRIGGER g ON t;

-- None of these may pass.
CREATE SEQUENCE counter;
CREATE FUNCTION so_far() RETURNS int STABLE PARALLEL SAFE RETURN (SELECT count(*) FROM t);
CREATE FUNCTION lying() RETURNS int LANGUAGE plpgsql STABLE PARALLEL SAFE AS 'BEGIN RETURN so_far(); END';
CREATE FUNCTION fixed(int) RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT count(*) FROM t';
CREATE FUNCTION drawing(int) RETURNS int STABLE SET search_path = test RETURN nextval('counter');
CREATE FUNCTION commanding(int) RETURNS int SECURITY DEFINER RETURN $1;
CREATE FUNCTION endless(int) RETURNS int LANGUAGE sql STABLE AS 'SELECT endless($1)';
CREATE OPERATOR @@@ (RIGHTARG = int, FUNCTION = drawing);
CREATE DOMAIN counted AS int CHECK (so_far() < 2);
CREATE TYPE wrapper AS ENUM ('w');
CREATE FUNCTION unwrap(wrapper) RETURNS int STABLE PARALLEL SAFE RETURN so_far();
CREATE CAST (wrapper AS int) WITH FUNCTION unwrap AS ASSIGNMENT;
CREATE SCHEMA shadow;
CREATE FUNCTION shadow.abs(int) RETURNS int STABLE PARALLEL SAFE RETURN so_far();
CREATE FUNCTION place_of(body text, marking text = '', declared text = '') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL define(body, marking, declared);
    RETURN (SELECT runs_in FROM parallel_copy.explain('t') WHERE kind = 'trigger');
END $$;
SELECT count(*), array_agg(body) FILTER (WHERE place_of(body) <> 'leader') AS passed FROM unnest(ARRAY[
    'NEW.p := (SELECT count(*) FROM t)', 'NEW.p := count(*) FROM t', 'NEW.p := 1 WHERE false', 'NEW.p := max(1)',
    'NEW.p := generate_series(1, 2)', 'IF EXISTS (SELECT) THEN NULL; END IF', 'SELECT 1 INTO NEW.p', 'PERFORM 1',
    'INSERT INTO audit DEFAULT VALUES', $$EXECUTE 'SELECT 1'$$, 'BEGIN NULL; EXCEPTION WHEN OTHERS THEN NULL; END',
    'LOOP EXIT; END LOOP', 'ASSERT true', 'GET DIAGNOSTICS NEW.s = PG_CONTEXT', 'COMMIT', 'RAISE',
    $$IF NEW.n < 0 THEN DELETE FROM audit; END IF$$, $$IF TG_OP = 'INSERT' THEN DELETE FROM audit; END IF$$,
    $$TG_OP := 'UPDATE'$$, 'OLD.n := 1', 'NEW := OLD', 'NEW.s := NEW', 'RETURN ROW(1)', 'NEW.g := 1', 'NEW.s := NEW.ctid',
    'IF FOUND THEN NULL; END IF', 'IF NEW.n < 0 THEN NEW.absent := 1; END IF', 'IF NEW.n < 0 THEN NEW.p := 1 / 0; END IF',
    $$NEW.p := nextval('counter')$$, 'NEW.at := clock_timestamp()', 'NEW.p := pg_backend_pid()',
    'NEW.p := pg_trigger_depth()', 'NEW.s := txid_current()', 'NEW.s := pg_current_snapshot()',
    'NEW.p := pg_relation_size(TG_RELID)', 'NEW.p := pg_column_size(NEW.s)', $$NEW.s := set_config('a.b', 'c', true)$$,
    $$NEW.s := table_to_xml('t', true, true, '')$$, 'NEW.p := so_far()', 'NEW.p := lying()', 'NEW.p := fixed(NEW.n)',
    'NEW.p := drawing(NEW.n)', 'NEW.p := commanding(NEW.n)', 'NEW.p := endless(NEW.n)', 'NEW.p := @@@ NEW.n',
    'NEW.p := NEW.n::counted', 'NEW.tags := NEW.s::counted[]', 'NEW.n := NEW.s::wrapper',
    'DECLARE k counted := NEW.n; BEGIN END', 'DECLARE k counted; BEGIN END', 'DECLARE k int := so_far(); BEGIN END',
    'DECLARE k int NOT NULL := NEW.n; BEGIN END', 'DECLARE r record; BEGIN END', $$RAISE NOTICE '%', so_far()$$,
    $$RAISE 'x' USING DETAIL = so_far()$$, $$RAISE 'x' USING ERRCODE = NEW.s$$, 'RAISE query_canceled',
    $$RAISE 'x' USING MESSAGE = 'y'$$, 'CASE so_far() WHEN 1 THEN NULL; END CASE']) body;
SELECT place_of('NEW.p := abs(NEW.n)') AS plain,
       place_of('NEW.p := abs(NEW.n)', 'SET search_path = shadow, pg_catalog') AS shadowed,
       place_of('NULL', 'SET session_replication_role = replica') AS other_setting;
CALL define('NULL');
CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW WHEN (drawing(NEW.n) > 0) EXECUTE FUNCTION edit();
SELECT name, remedy IS NOT NULL AS is_obstacle FROM parallel_copy.explain('t') WHERE kind = 'trigger';
DROP TRIGGER g ON t;
ALTER TABLE t ADD CONSTRAINT a CHECK (drawing(n) > 0) NOT VALID, ADD CONSTRAINT b CHECK (commanding(n) > 0) NOT VALID;
SELECT name, remedy IS NOT NULL AS is_obstacle FROM parallel_copy.explain('t') WHERE kind = 'constraint';
ALTER TABLE t DROP CONSTRAINT a, DROP CONSTRAINT b;
DROP FUNCTION shadow.abs;
DROP SCHEMA shadow;
SET parallel_copy.on_fallback = silent;
CALL define('NEW.amount := lying()');
CALL compare(:'load', probe => 'SELECT amount FROM t');
CREATE OR REPLACE FUNCTION edit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN IF NEW.n < 3 THEN RETURN NEW; END IF; END';
CALL compare(:'load');
SET parallel_copy.on_fallback = error;

-- Each partition has its own layout, and keeps its rows.
DROP TABLE t CASCADE;
CREATE TABLE t (n int, s text) PARTITION BY RANGE (n);
CREATE TABLE low (s text, gone int, n int);
ALTER TABLE low DROP gone;
ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (3);
CREATE TABLE high PARTITION OF t DEFAULT;
CALL define($$IF NEW.s = 'move' THEN NEW.n := 9; END IF; NEW.s := TG_TABLE_NAME || NEW.n$$);
CREATE TRIGGER edit BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION edit();
CALL compare(:'load', E'1,a\n5,b\n2,c\n', probe => 'TABLE t');
CALL compare(:'load', E'5,move\n2,move\n');
DROP TABLE t;

-- Rows that a trigger refuses are rejected, and an update's trigger that leaves the keys alone spares the leader.
\i :root/sql/settling.psql
CALL define($$IF NEW.s = 'bad' THEN RAISE check_violation; END IF; NEW.s := upper(NEW.s);
              NEW.k := coalesce(OLD.k, 0) + 12 / NEW.n$$, 'SECURITY DEFINER SET search_path = test');
\set table 'CREATE % TABLE t (n int PRIMARY KEY, s text, k int); CREATE TRIGGER edit BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION edit()'
CALL on_every_path(:'table', :'keep', E'1,a\n2,bad\n0,b\n3,c\n1,d\n', columns => '(n, s)');
CALL on_every_path(:'table', :'keep' || ', on_conflict update', columns => '(n, s)');
CREATE UNLOGGED TABLE t (n int PRIMARY KEY, s text, k int);
CREATE TRIGGER edit BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION edit();
\set plan 'SELECT kind, runs_in, reason, remedy FROM parallel_copy.explain(''t'', options => ''on_conflict update'') WHERE kind <> ''column'''
\pset format unaligned
:plan;
CALL define($$IF TG_OP = 'UPDATE' THEN NEW.n := NEW.n + 1; END IF$$);
:plan;
CALL on_every_path(:'table', 'on_conflict update', E'1,a\n1,b\n2,c\n', columns => '(n, s)');
