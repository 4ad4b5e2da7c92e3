-- A load leaves the locks that stock COPY leaves.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE VIEW held AS
SELECT coalesce(o.relname || ' (toast)', c.relname) AS name, l.mode
FROM pg_locks l JOIN pg_class c ON c.oid = l.relation LEFT JOIN pg_class o ON o.reltoastrelid = c.oid
WHERE l.pid = pg_backend_pid() AND c.relnamespace <> 'pg_catalog'::regnamespace AND c.relname <> 'held'
ORDER BY 1, 2;
CREATE PROCEDURE compare_locks(input text) LANGUAGE plpgsql AS $$
DECLARE
    locks text[];
    is_stock boolean;
BEGIN
    CALL write_bytes(input::bytea);
    FOREACH is_stock IN ARRAY ARRAY[true, false] LOOP
        PERFORM run_copy('COPY t (n, s) FROM :input (FORMAT csv, parallel 2)', is_stock);
        locks := locks || (SELECT string_agg(regexp_replace(name, '_\d+_', '_') || ' ' || mode, E'\n') FROM held);
        ROLLBACK;
    END LOOP;
    ASSERT locks[1] = locks[2], format(E'stock:\n%s\nours:\n%s', locks[1], locks[2]);
    RAISE INFO E'as stock:\n%', locks[2];
END $$;

CREATE TABLE parent (n int PRIMARY KEY);
INSERT INTO parent VALUES (1), (2);
CREATE TABLE t (id serial PRIMARY KEY, n int REFERENCES parent, s text);
CALL compare_locks('');
CALL compare_locks(E',a\n');
CALL compare_locks(E'1,' || noise(1, 9000) || E'\n');

-- Only the partitions that got rows, and those above them.
DROP TABLE t;
CREATE TABLE t (n int PRIMARY KEY, s text) PARTITION BY RANGE (n);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10) PARTITION BY LIST (n);
CREATE TABLE one PARTITION OF low FOR VALUES IN (1);
CREATE TABLE two PARTITION OF low FOR VALUES IN (2);
CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20);
CALL compare_locks('');
CALL compare_locks(E'1,a\n');
CALL compare_locks(E'10,' || noise(1, 9000) || E'\n');
