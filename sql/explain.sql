-- parallel_copy.explain() says what the load's own planner decides.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\pset format unaligned

CREATE TABLE parent (id int PRIMARY KEY);
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE AS 'BEGIN PERFORM; RETURN NEW; END';
CREATE UNLOGGED TABLE t (id serial PRIMARY KEY, parent int REFERENCES parent, doc jsonb, at timestamptz DEFAULT now(),
                         n int CHECK (n > 0), twice int GENERATED ALWAYS AS (2 * n) STORED, span int4range);
CREATE INDEX t_doc ON t USING gin (doc);
CREATE INDEX t_at ON t USING brin (at);
CREATE TRIGGER before_row BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION pass();
CREATE TRIGGER after_row AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION pass();
CREATE TRIGGER after_all AFTER INSERT ON t EXECUTE FUNCTION pass();
CREATE TRIGGER on_delete BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION pass();
SELECT * FROM parallel_copy.explain('t', '{parent,doc,n,span}');

-- Options change the answer.
ALTER TABLE t ADD EXCLUDE USING gist (span WITH &&);
SELECT kind, name, runs_in, reason FROM parallel_copy.explain('t', options => 'on_conflict ignore')
WHERE kind IN ('table', 'index');
SELECT kind, name, runs_in, reason FROM parallel_copy.explain('t', options => 'on_error reject')
WHERE name = 'before_row';
DROP TABLE t;

-- Every obstacle is listed, and the load reports the first.
CREATE FUNCTION unsafe(int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
CREATE DOMAIN checked AS int CHECK (unsafe(VALUE) > 0);
CREATE TABLE t (k int, a checked, b int DEFAULT unsafe(1)) PARTITION BY LIST (k);
CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
CREATE TABLE t2 PARTITION OF t (CONSTRAINT odd CHECK (unsafe(k) = 2)) FOR VALUES IN (2);
SELECT * FROM parallel_copy.explain('t', '{k,a}');
CALL write_rows('SELECT 1, 1');
COPY t (k, a) FROM :input (parallel 2);

-- It keeps no lock.
BEGIN;
SELECT count(*) FROM parallel_copy.explain('t');
SELECT count(*) FROM pg_locks WHERE relation IN ('t'::regclass, 't1'::regclass);
COMMIT;

-- Where the leader stores each row, enums and domains have no decoder.
CREATE TYPE mood AS ENUM ('sad');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TABLE typed (n int, m mood, p positive[], b int DEFAULT unsafe(1));
SELECT name, runs_in, fast_path FROM parallel_copy.explain('typed') WHERE kind = 'column';
SELECT name, runs_in, fast_path, reason FROM parallel_copy.explain('typed', '{n,m,p}') WHERE kind = 'column';

CREATE TEMPORARY TABLE scratch (n int);
CREATE VIEW v AS TABLE parent;
SELECT kind, name, runs_in, reason, remedy FROM parallel_copy.explain('scratch');
SELECT kind, name, runs_in, reason, remedy FROM parallel_copy.explain('v');

SELECT * FROM parallel_copy.explain(NULL);
SELECT * FROM parallel_copy.explain('t', '{absent}');
SELECT * FROM parallel_copy.explain('t', '{k,NULL}');
SELECT * FROM parallel_copy.explain('t', options => 'format csv); SELECT (1');

CREATE ROLE regress_explainer;
SET ROLE regress_explainer;
SELECT * FROM parallel_copy.explain('parent');
RESET ROLE;
GRANT INSERT ON parent TO regress_explainer;
ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
SET ROLE regress_explainer;
SELECT runs_in, reason FROM parallel_copy.explain('parent');
RESET ROLE;
DROP OWNED BY regress_explainer;
DROP ROLE regress_explainer;
