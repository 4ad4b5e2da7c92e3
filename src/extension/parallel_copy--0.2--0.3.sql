\echo Use "ALTER EXTENSION parallel_copy UPDATE" to load this file. \quit

-- Someone else may have made the extension's schema, so no name is looked up there. This ends with the script.
SET LOCAL search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION parallel_copy.load_library() RETURNS event_trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    LOAD 'MODULE_PATHNAME';
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'could not load parallel_copy: %', SQLERRM USING ERRCODE = SQLSTATE;
END
$$;

COMMENT ON FUNCTION parallel_copy.activate() IS 'make new connections to this server load parallel_copy';

-- The old view may be bound to someone else's operators. Replacing it keeps its privileges and the views on it.
CREATE OR REPLACE VIEW parallel_copy.progress AS
SELECT s.pid, d.datname,
       CASE WHEN d.datname = current_database() THEN s.relid::regclass END AS target,
       (ARRAY['loading', 'filling indexes', 'handling single rows', 'building indexes', 'checking foreign keys',
              'running triggers', 'finding chunks'])[c.phase] AS phase,
       (s.param8 >> 8)::int AS workers,
       nullif(s.param9 & 4294967295, 0)::int AS file,
       nullif(s.param9 >> 32, 0)::int AS files,
       s.param1 AS bytes,
       nullif(s.param2, 0) AS bytes_total,
       s.param3 AS rows,
       s.param14 AS rejects,
       (s.param3 / c.load_seconds)::bigint AS rows_per_second,
       make_interval(secs => round(c.load_seconds)) AS elapsed,
       round(100 * f.fraction, 1) AS percent,
       make_interval(secs => round(CASE c.phase WHEN 1 THEN c.load_seconds ELSE c.phase_seconds END
                                   * (1 - f.fraction) / nullif(f.fraction, 0))) AS time_left,
       '[' || rpad(repeat('#', floor(20 * f.fraction)::int), 20, '.') || ']' AS bar
FROM pg_stat_get_progress_info('COPY') s
JOIN pg_database d ON d.oid = s.datid
CROSS JOIN LATERAL (SELECT extract(epoch FROM clock_timestamp() - '2000-01-01 00:00+00')) n (now)
CROSS JOIN LATERAL (SELECT (s.param8 & 255)::int, greatest(n.now - s.param15 / 1e6, 0.001),
                           greatest(n.now - s.param18 / 1e6, 0.001)) c (phase, load_seconds, phase_seconds)
CROSS JOIN LATERAL (SELECT CASE c.phase WHEN 1 THEN least(s.param1, s.param2)::numeric / nullif(s.param2, 0)
                                ELSE least(s.param19, s.param20)::numeric / nullif(s.param20, 0) END) f (fraction)
WHERE c.phase > 0;

CREATE FUNCTION parallel_copy.retry(rejects regclass, statement text DEFAULT NULL, files text DEFAULT NULL,
                                    trust boolean DEFAULT false)
    RETURNS TABLE (loaded bigint, rejected bigint, skipped bigint, untouched bigint)
    LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'parallel_copy_retry';
COMMENT ON FUNCTION parallel_copy.retry(regclass, text, text, boolean) IS 'load the rows of a reject table again';

-- Loads write it directly. A table would join publications of all tables and dumps of data, and those would then
-- fail on a server without the extension. No statement can write a materialized view, and a refresh keeps its rows.
CREATE FUNCTION parallel_copy.kept_seals() RETURNS SETOF bytea
    LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE parallel_copy.seals; END';
COMMENT ON FUNCTION parallel_copy.kept_seals() IS 'what a refresh leaves in parallel_copy.seals';
CREATE MATERIALIZED VIEW parallel_copy.seals (digest) USING heap AS SELECT parallel_copy.kept_seals() WITH NO DATA;
COMMENT ON MATERIALIZED VIEW parallel_copy.seals IS 'digests of the descriptions that loads have put in reject tables';
REFRESH MATERIALIZED VIEW parallel_copy.seals;

-- Called from a script, this also takes the schema from anyone who is no superuser.
SELECT parallel_copy.activate();
