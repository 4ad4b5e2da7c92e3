-- What all cases use. Each case has its tables in schema row_case.
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS amcheck SCHEMA public;
DROP SCHEMA IF EXISTS row_case, row_shared CASCADE;
CREATE SCHEMA row_shared;
SET search_path = row_shared, public;

CREATE DOMAIN price AS numeric(6, 2) CHECK (VALUE >= 0);
CREATE DOMAIN word AS varchar(8) NOT NULL DEFAULT 'none' CHECK (VALUE <> 'taboo');

-- The input, as the reference reads it. A blank line has no fields.
CREATE UNLOGGED TABLE source (line bigint, fields text[], raw bytea);
CREATE UNLOGGED TABLE audit (n serial, origin text, entry text);

CREATE FUNCTION is_allowed(n int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN n % 23 <> 5;
END $$;

CREATE FUNCTION folded(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN n / 2 + 0 / (n % 31 - 7);
END $$;

CREATE FUNCTION audit_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (origin, entry)
    VALUES (TG_NAME, concat_ws(' ', TG_OP, TG_TABLE_NAME, brief(OLD::text), brief(NEW::text)));
    RETURN NEW;
END $$;

CREATE FUNCTION audit_transition() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (origin, entry) SELECT TG_NAME, brief(r::text) FROM changed r;
    RETURN NULL;
END $$;

-- The reference's statements for single rows do not count.
CREATE FUNCTION audit_statement() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (origin, entry) SELECT 'statement', TG_WHEN || ' ' || TG_OP
    WHERE current_setting('test.single_rows', true) IS DISTINCT FROM 'on';
    RETURN NULL;
END $$;

CREATE FUNCTION change_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.alt := NEW.alt / 2;
    NEW.kept := coalesce(OLD.kept, 0) + 1;
    RETURN NEW;
END $$;

CREATE FUNCTION drop_row() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN CASE WHEN NEW.alt % 5 <> 0 THEN NEW END;
END $$;

CREATE FUNCTION refuse_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.alt % 37 = 11 THEN
        RAISE 'refused % of %', TG_OP, NEW.alt USING ERRCODE = TG_ARGV[0];
    END IF;
    RETURN NEW;
END $$;

CREATE FUNCTION insert_into_t() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO t SELECT NEW.*;
    RETURN NEW;
END $$;

CREATE FUNCTION brief(value text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN length(value) < 120 THEN value ELSE left(value, 90) || md5(value) END;
