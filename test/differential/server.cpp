#include "server.hpp"

#include <iostream>
#include <stdexcept>

namespace differential {
namespace {

constexpr const char* shared_types = R"sql(
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy', 'so, "so"');
CREATE DOMAIN positive AS int4 CHECK (VALUE > 0);
CREATE DOMAIN word AS varchar(12) NOT NULL DEFAULT 'none' CHECK (VALUE <> 'forbidden');
CREATE DOMAIN price AS numeric(8, 2) CHECK (VALUE >= 0);
)sql";

constexpr const char* trigger_functions = R"sql(
CREATE FUNCTION audit_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit VALUES (concat_ws(' ', TG_NAME, TG_TABLE_NAME, left(NEW::text, 60), md5(NEW::text)));
    RETURN NULL;
END $$;

CREATE FUNCTION audit_statement() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit SELECT concat_ws(' ', TG_NAME, TG_WHEN, count(*)) FROM t;
    RAISE NOTICE '% statement', TG_WHEN;
    RETURN NULL;
END $$;

CREATE FUNCTION audit_transition() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit SELECT concat_ws(' ', TG_NAME, count(*), md5(string_agg(r::text, ','))) FROM added r;
    RETURN NULL;
END $$;

CREATE FUNCTION note_arrival() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO arrivals VALUES (NEW.ctid);
    RETURN NULL;
END $$;

CREATE FUNCTION change_row() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    NEW.sub := (NEW.sub % 3 + 1) % 3;
    RETURN NEW;
END $$;

CREATE FUNCTION skip_row() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN CASE WHEN NEW.id % 4 <> 0 THEN NEW END;
END $$;

CREATE FUNCTION announce_row() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF NEW.id % 5 = 0 THEN
        RAISE NOTICE 'row % for %', NEW.id, TG_TABLE_NAME USING DETAIL = TG_NAME, HINT = 'None.';
    END IF;
    RETURN NEW;
END $$;

CREATE FUNCTION refuse_stray_row() RETURNS trigger LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF NEW.grp > 9 OR NEW.id < 0 THEN
        RAISE EXCEPTION 'stray row %', NEW.id USING COLUMN = 'grp', TABLE = TG_TABLE_NAME;
    END IF;
    RETURN NEW;
END $$;
)sql";

constexpr const char* helper_functions = R"sql(
CREATE FUNCTION value_or_sqlstate(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE 'SELECT ' || expression INTO result;
    RETURN result;
EXCEPTION WHEN object_not_in_prerequisite_state OR sequence_generator_limit_exceeded THEN
    RETURN SQLSTATE;
END $$;

CREATE FUNCTION binary_forms(type_name text, spellings text[]) RETURNS bytea[] LANGUAGE plpgsql AS $$
DECLARE
    forms bytea[];
    half int := cardinality(spellings) / 2;
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT %s(s::%s) FROM unnest($1) s)',
                   (SELECT typsend FROM pg_type WHERE oid = type_name::regtype), type_name)
        INTO forms USING spellings;
    RETURN forms;
EXCEPTION WHEN OTHERS THEN
    IF half = 0 THEN
        RETURN ARRAY[convert_to(spellings[1], getdatabaseencoding())];
    END IF;
    RETURN binary_forms(type_name, spellings[:half]) || binary_forms(type_name, spellings[half + 1:]);
END $$;
)sql";

} // namespace

Server::Server(bool needs_extension)
    : version(connection.server_major_version()), encoding(connection.run("SHOW server_encoding").at(0)) {
    // The cases are written in UTF-8, whose bytes are valid in the other two.
    if (encoding != "UTF8" && encoding != "LATIN1" && encoding != "SQL_ASCII")
        throw std::runtime_error("the database's encoding must be UTF8, LATIN1 or SQL_ASCII");
    if (needs_extension)
        find_kernels();
    has_lz4 = !connection.attempt("SET default_toast_compression = lz4").error;

    connection.run("CREATE EXTENSION IF NOT EXISTS amcheck; CREATE EXTENSION IF NOT EXISTS bloom");
    amcheck_schema =
        connection.run("SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'amcheck'").at(0);

    schema_ = "differential_" + connection.run("SELECT pg_backend_pid()").at(0);
    // A COPY with no parallel option must be stock's, however the server is configured.
    base_settings_ =
        fill("SET search_path = {}; SET {} = off; SET parallel_copy.default_workers = 0;"
             "SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'; SET jit = off;"
             "SET statement_timeout = '2min'; SET synchronous_commit = off;"
             "SET client_encoding = {};",
             {schema_, version >= 16 ? "debug_parallel_query" : "force_parallel_mode", encoding});
    connection.run(fill("DROP SCHEMA IF EXISTS {} CASCADE; CREATE SCHEMA {};", {schema_, schema_}));
    connection.run(base_settings_ + shared_types + trigger_functions + helper_functions);
}

Server::~Server() {
    try {
        if (connection.is_lost())
            return;
        reset();
        connection.run(fill("DROP SCHEMA {} CASCADE", {schema_}));
    } catch (const std::exception& failure) {
        std::cerr << "could not clean up: " << failure.what() << '\n';
    }
}

void Server::find_kernels() {
    // Without the library, SET would take any value for a placeholder.
    if (connection.run("SELECT name FROM pg_settings WHERE name = 'parallel_copy.kernel'").empty())
        throw std::runtime_error("parallel_copy is not active in this database: run CREATE EXTENSION");
    for (const char* kernel : {"scalar", "avx2", "avx512", "neon"})
        if (!connection.attempt(fill("SET parallel_copy.kernel = {}", {kernel})).error)
            kernels.emplace_back(kernel);
}

void Server::reset() {
    if (connection.in_transaction())
        connection.run("ROLLBACK");
    connection.run("RESET ALL;" + base_settings_ +
                   "DROP TABLE IF EXISTS t, ancestor, referenced, audit, arrivals CASCADE;"
                   "DROP SEQUENCE IF EXISTS counter; DISCARD SEQUENCES");
}

Strings Server::binary_forms(const std::string& type, const Strings& spellings) {
    Strings elements;
    for (const std::string& spelling : spellings)
        elements.push_back('"' + replace_all(replace_all(spelling, "\\", "\\\\"), "\"", "\\\"") + '"');
    return connection.run_for_binary_rows(fill("SELECT unnest(binary_forms('{}', $1))", {type}),
                                          "{" + join(elements, ",") + "}");
}

} // namespace differential
