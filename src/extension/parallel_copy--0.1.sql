\echo Use "CREATE EXTENSION parallel_copy" to load this file. \quit

-- Not a C function, so that the extension can still be dropped after the library's file has gone.
-- LOAD needs a superuser.
CREATE FUNCTION load_library() RETURNS event_trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    LOAD 'parallel_copy';
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'could not load parallel_copy: %', SQLERRM USING ERRCODE = SQLSTATE;
END
$$;

CREATE FUNCTION activate() RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'parallel_copy_activate';
COMMENT ON FUNCTION activate() IS 'make new connections to this database load parallel_copy';

REVOKE ALL ON FUNCTION load_library(), activate() FROM PUBLIC;

-- The library takes itself out of session_preload_libraries when it sees the extension go, so it must be loaded
-- by then, also in a connection that is older than the extension.
CREATE EVENT TRIGGER parallel_copy_before_drop ON ddl_command_start
    WHEN TAG IN ('DROP EXTENSION', 'DROP SCHEMA', 'DROP OWNED') EXECUTE FUNCTION load_library();
ALTER EVENT TRIGGER parallel_copy_before_drop ENABLE ALWAYS;

SELECT activate();
