-- Privileges, row security and read-only transactions.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE ROLE regress_loader;
CREATE TABLE t (id serial, n int UNIQUE CHECK (n > 0), secret text DEFAULT 'hidden', who name DEFAULT current_user);
CALL write_rows('SELECT generate_series(1, 10)');

-- Compares two loads by the role. The helpers themselves need a superuser.
CREATE PROCEDURE compare_as_loader(statement text) LANGUAGE plpgsql AS $$
DECLARE
    results text[];
    is_stock boolean;
    detail text;
BEGIN
    FOREACH is_stock IN ARRAY ARRAY[true, false] LOOP
        BEGIN
            SET LOCAL ROLE regress_loader;
            RAISE EXCEPTION 'COPY %', run_copy(statement, is_stock);
        EXCEPTION WHEN OTHERS THEN
            GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
            results := results || concat_ws(' ', SQLERRM, nullif(detail, ''));
        END;
    END LOOP;
    ASSERT results[1] = results[2], results;
    -- Versions word these refusals differently.
    RAISE INFO 'as stock: %',
        regexp_replace(results[2], '.*(pg_read_server_files|pg_execute_server_program).*', 'needs \1');
END $$;
\set load 'COPY t (n) FROM :input (parallel 2)'

CALL compare_as_loader(:'load');
GRANT pg_read_server_files TO regress_loader;
CALL compare_as_loader($$COPY t (n) FROM PROGRAM 'seq 3' (parallel 2)$$);
GRANT pg_execute_server_program TO regress_loader;
CALL compare_as_loader(:'load');
GRANT INSERT (n) ON t TO regress_loader;
CALL compare_as_loader(:'load');
GRANT USAGE ON t_id_seq TO regress_loader;
CALL compare_as_loader(:'load');
CALL compare_as_loader('COPY t (secret) FROM :input (parallel 2)');

-- Errors show only what the role may see.
CALL compare_as_loader($$COPY t (n) FROM PROGRAM 'echo 0' (parallel 2)$$);
CALL compare_as_loader($$COPY t (n) FROM PROGRAM 'echo 1; echo 1' (parallel 2)$$);

-- WHERE needs the right to read its columns.
CALL compare_as_loader(:'load' || ' WHERE n > 5');
GRANT SELECT (n) ON t TO regress_loader;
CALL compare_as_loader(:'load' || ' WHERE n > 5');

-- Workers act as the role.
CREATE FUNCTION guarded(int) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS 'BEGIN RETURN true; END';
REVOKE EXECUTE ON FUNCTION guarded FROM PUBLIC;
CALL compare_as_loader(:'load' || ' WHERE guarded(n)');
REVOKE pg_read_server_files, pg_execute_server_program FROM regress_loader;
SET ROLE regress_loader;
COPY t (n) FROM STDIN (parallel 2);
100
\.
RESET ROLE;
SELECT n, who FROM t;
GRANT pg_read_server_files TO regress_loader;

-- A partition needs no grant of its own, and a referenced table none at all.
CREATE TABLE divided (n int REFERENCES t (n)) PARTITION BY LIST (n);
CREATE TABLE part PARTITION OF divided DEFAULT;
GRANT INSERT ON divided TO regress_loader;
CALL compare_as_loader('COPY divided FROM :input (parallel 2)');
INSERT INTO t (n) SELECT generate_series(1, 10);
CALL compare_as_loader('COPY divided FROM :input (parallel 2)');
DROP TABLE divided;
TRUNCATE t;

-- Row security.
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CALL compare_as_loader(:'load');
SET row_security = off;
CALL compare_as_loader(:'load');
RESET row_security;
ALTER ROLE regress_loader BYPASSRLS;
CALL compare_as_loader(:'load');
ALTER ROLE regress_loader NOBYPASSRLS;
ALTER TABLE t OWNER TO regress_loader;
CALL compare_as_loader(:'load');
ALTER TABLE t FORCE ROW LEVEL SECURITY;
CALL compare_as_loader(:'load');

-- Read-only transactions may load only temporary tables.
CREATE TEMPORARY TABLE scratch (n int);
BEGIN READ ONLY;
COPY scratch FROM :input (parallel 2);
COPY t (n) FROM :input (parallel 2);
ROLLBACK;

DROP OWNED BY regress_loader;
DROP ROLE regress_loader;
