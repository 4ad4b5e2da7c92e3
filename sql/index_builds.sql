-- An index of another method is built after a load into an empty table, if the locks allow.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\pset format unaligned

CREATE ACCESS METHOD regress_other TYPE INDEX HANDLER gisthandler;
CREATE OPERATOR CLASS other_ops DEFAULT FOR TYPE box USING regress_other AS OPERATOR 3 &&,
    FUNCTION 1 gist_box_consistent, FUNCTION 2 gist_box_union, FUNCTION 5 gist_box_penalty,
    FUNCTION 6 gist_box_picksplit, FUNCTION 7 gist_box_same;
CREATE TABLE t (n int PRIMARY KEY, k int);
CREATE INDEX other ON t USING regress_other (box(point(6000 / k, 0)));
CALL write_rows('SELECT i, i FROM generate_series(1, 2000) i');
SET enable_seqscan = off;
\set empty 'TRUNCATE t \\; SELECT pg_relation_filenode(''other'') AS file \\gset'
\set outcome 'SELECT pg_relation_filenode(''other'') <> :file AS is_built, count(*) FROM t WHERE box(point(6000 / k, 0)) && box(point(3, 0))'
SELECT runs_in, fast_path, reason, remedy FROM parallel_copy.explain('t') WHERE name = 'other';

:empty
COPY t FROM :input (parallel 2);
:outcome;
SELECT runs_in, fast_path, reason, remedy FROM parallel_copy.explain('t') WHERE name = 'other';

-- A transaction that goes on gets no lock that it lacked.
:empty
BEGIN;
COPY t FROM :input (parallel 2);
SELECT mode FROM pg_locks WHERE relation IN ('t'::regclass, 'other'::regclass);
:outcome;
COMMIT;
:empty
DO $$ BEGIN PERFORM run_copy('COPY t FROM :input (parallel 2)', false); END $$;
:outcome;
:empty
BEGIN;
LOCK t;
COPY t FROM :input (parallel 2);
:outcome;
ROLLBACK;
:outcome;

-- Parents are locked before the build. A load that may yet wait for one gets no lock.
CREATE TABLE parent AS SELECT generate_series(1, 2000) AS n;
ALTER TABLE parent ADD PRIMARY KEY (n);
ALTER TABLE t ADD FOREIGN KEY (k) REFERENCES parent;
:empty
COPY t FROM :input (parallel 2);
:outcome;
:empty
DELETE FROM parent WHERE n = 1500;
COPY t FROM :input (parallel 2);
DROP TABLE parent CASCADE;

-- A build would call, as the owner, a function that the loader may not.
CREATE FUNCTION guarded(int) RETURNS int LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE AS 'int4abs';
REVOKE EXECUTE ON FUNCTION guarded FROM PUBLIC;
CREATE INDEX ON t USING regress_other (box(point(guarded(k), 0)));
CREATE ROLE regress_builder IN ROLE pg_read_server_files, pg_write_all_data;
:empty
SET ROLE regress_builder;
COPY t FROM :input (parallel 2);
RESET ROLE;
DROP ROLE regress_builder;
DROP FUNCTION guarded CASCADE;

-- A row that fails the build is named, and so is an earlier duplicate.
CALL write_rows('SELECT i, 1500 - i FROM generate_series(1, 2000) i');
:empty
COPY t FROM :input (parallel 2);
CALL write_rows('SELECT i % 1200, 1500 - i FROM generate_series(1, 2000) i');
:empty
COPY t FROM :input (parallel 2);

-- Partitions, also when the leader has routed the rows.
DROP TABLE t;
CREATE TABLE t (n int, k int) PARTITION BY RANGE (n);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (1000);
CREATE TABLE high PARTITION OF t DEFAULT;
CREATE INDEX other ON high USING regress_other (box(point(6000 / k, 0)));
CALL write_rows('SELECT i, i FROM generate_series(1, 2000) i');
SET parallel_copy.on_fallback = silent;
SET max_parallel_workers = 0;
:empty
COPY t FROM :input (parallel 2);
:outcome;
DROP ACCESS METHOD regress_other CASCADE;
