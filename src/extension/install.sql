\echo Use "CREATE EXTENSION parallel_copy" to load this file. \quit

-- An error here would refuse a login, so a server that lacks the library, such as a new standby, only warns.
-- That is why this is not a C function. LOAD needs a superuser.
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

-- A login trigger changes no setting and is copied with a template, so it is the first choice. But it runs at the
-- default isolation level, and a standby that is asked for a serializable snapshot would refuse the login.
DO $$
BEGIN
    IF current_setting('server_version_num')::int >= 170000
        AND current_setting('default_transaction_isolation') <> 'serializable'
        AND current_setting('shared_preload_libraries') !~ '\mparallel_copy\M'
    THEN
        CREATE EVENT TRIGGER parallel_copy_login ON login EXECUTE FUNCTION load_library();
        ALTER EVENT TRIGGER parallel_copy_login ENABLE ALWAYS;
    END IF;
END
$$;

SELECT activate();
