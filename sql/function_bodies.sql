-- A function's marking is not enough: what its body calls decides too, and so does the advice.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.on_fallback = notice;
\set load 'COPY t (n) FROM :input (parallel 2)'
\set total 'SELECT sum(seen) FROM t'
CALL write_rows('SELECT generate_series(1, 2500)');
CREATE TABLE t (n int, seen bigint);
CREATE TABLE other (n int);
CREATE SEQUENCE counter;
CREATE FUNCTION rows_so_far(int = 0) RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM t); END';
CREATE PROCEDURE define(body text, marking text = 'STABLE PARALLEL SAFE') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION edit() RETURNS trigger LANGUAGE plpgsql %s AS %L', marking,
                   'BEGIN ' || body || '; RETURN NEW; END');
END $$;
CALL define('NEW.seen := rows_so_far()');
CREATE TRIGGER edit BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.n % 100 = 0) EXECUTE FUNCTION edit();

-- A volatile function sees earlier rows, however it is reached.
CALL compare(:'load', probe => :'total');
CREATE FUNCTION relay() RETURNS bigint STABLE PARALLEL SAFE RETURN test."rows_so_far"();
CALL define('NEW.seen := relay()');
CALL compare(:'load', probe => :'total');
CREATE VIEW tally AS SELECT rows_so_far() AS seen;
CALL define('SELECT seen INTO NEW.seen FROM test.tally');
CALL compare(:'load', probe => :'total');
CREATE OPERATOR @@@ (RIGHTARG = int, FUNCTION = rows_so_far);
CALL define('NEW.seen := @@@ 1');
CALL compare(:'load', probe => :'total');
CALL define($$EXECUTE 'SELECT rows_' || 'so_far()' INTO NEW.seen$$);
CALL compare(:'load', probe => :'total');
-- A worker refuses what the planner cannot see.
CREATE DOMAIN counted AS int CHECK (rows_so_far() < 10000);
CALL define('NEW.seen := NEW.n::counted');
\set VERBOSITY terse
COPY t (n) FROM :input (parallel 2);
\set VERBOSITY default
-- It lets one run that does not read the target.
CREATE FUNCTION is_known(int) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN $1 NOT IN (TABLE other); END';
CREATE DOMAIN known AS int CHECK (is_known(VALUE));
CALL define('NEW.seen := NEW.n::known');
CALL compare(:'load', probe => :'total');

-- Words in strings and comments are no calls, and a function may call itself.
CREATE FUNCTION countdown(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE
    AS 'BEGIN RETURN CASE WHEN n > 0 THEN countdown(n - 1) ELSE 7 END; END';
CALL define($$/* rows_so_far() */ NEW.seen := length('EXECUTE rows_so_far()') + countdown(3)$$);
CALL compare(:'load', probe => :'total');

-- A body is read under its own settings, and a namesake that it cannot reach does not count.
CREATE SCHEMA elsewhere;
CREATE VIEW elsewhere.far_tally AS TABLE tally;
CREATE FUNCTION elsewhere.countdown(int) RETURNS bigint RETURN rows_so_far();
SET check_function_bodies = off;
CREATE FUNCTION pg_temp.countdown(int) RETURNS int LANGUAGE sql AS $$ ' $$;
RESET check_function_bodies;
CALL compare(:'load', probe => :'total');
CALL define('NEW.seen := countdown(0)', 'STABLE PARALLEL SAFE SET search_path = elsewhere, test');
CALL compare(:'load', probe => :'total');
CALL define('NEW.seen := (TABLE far_tally)', 'STABLE PARALLEL SAFE SET search_path = elsewhere, test');
CALL compare(:'load', probe => :'total');
CALL define($$NEW.seen := length('it\'s')$$,
            'STABLE PARALLEL SAFE SET standard_conforming_strings = off SET escape_string_warning = off');
CALL compare(:'load', probe => :'total');
DROP VIEW elsewhere.far_tally;
DROP FUNCTION elsewhere.countdown;
DROP SCHEMA elsewhere;

-- The ALTER FUNCTION is advised only where the load then gives the same.
CREATE FUNCTION advice() RETURNS text RETURN (SELECT remedy FROM parallel_copy.explain('t') WHERE kind = 'trigger');
CALL define('NEW.seen := (SELECT count(*) FROM other)', '');
SELECT advice();
SELECT reason FROM parallel_copy.explain('t', options => 'on_error reject') WHERE kind = 'trigger';
CALL define('NEW.seen := (SELECT count(*) FROM t)', '');
SELECT advice();
CALL define('INSERT INTO other VALUES (1)', '');
SELECT advice();
CALL define($$NEW.seen := nextval('counter')$$, '');
SELECT advice();
CALL define('NEW.seen := pg_backend_pid()', '');
SELECT advice();
CREATE TEMP TABLE scratch (n int);
CALL define('NEW.seen := (SELECT count(*) FROM scratch)', '');
SELECT advice();

-- Workers can catch errors from PostgreSQL 17.
\set catching 'BEGIN NEW.seen := 1 / (NEW.n - 100); EXCEPTION WHEN division_by_zero THEN NEW.seen := 42; END'
CALL define(:'catching', '');
SELECT (advice() LIKE '%ALTER FUNCTION%') = :'since_17' AS as_expected;
CALL define(:'catching');
SELECT (advice() IS NULL) = :'since_17' AS as_expected;
SET parallel_copy.on_fallback = silent;
CALL compare(:'load', probe => :'total');
SET parallel_copy.on_fallback = notice;

-- An AFTER trigger's WHEN clause runs when all rows are stored, unless it could tell.
DROP TRIGGER edit ON t;
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit (entry) VALUES (NEW.n); RETURN NULL; END';
CREATE TRIGGER note AFTER INSERT ON t FOR EACH ROW WHEN (rows_so_far() < 1500) EXECUTE FUNCTION note();
CALL compare(:'load', probe => 'SELECT count(*) FROM audit');
CREATE OR REPLACE TRIGGER note AFTER INSERT ON t FOR EACH ROW WHEN (countdown(0) > NEW.n AND pg_trigger_depth() = 0)
    EXECUTE FUNCTION note();
CALL compare(:'load', probe => 'SELECT count(*) FROM audit');
