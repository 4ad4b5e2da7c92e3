#include "server/postgres.hpp"

#include "preload/catalog_query.hpp"
#include "preload/names.hpp"
#include "preload/preload_lists.hpp"

extern "C" {
#include "commands/dbcommands.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/guc_tables.h"
#include "utils/varlena.h"
}

namespace parallel_copy::activation {
namespace {

// A list of libraries, parted into this library and the String nodes of all others.
struct Libraries {
    bool has_ours = false;
    List* others = NIL;
};

// The server loads nothing from a list that it cannot parse.
Libraries parse_libraries(const char* list) {
    Libraries libraries;
    List* paths = NIL;
    if (list == nullptr || !SplitDirectoriesString(pstrdup(list), ',', &paths))
        return libraries;

    for (int i = 0; i < list_length(paths); i++) {
        char* path = static_cast<char*>(list_nth(paths, i));
        const char* separator = last_dir_separator(path);
        const char* file = separator ? separator + 1 : path;
        if (strcmp(file, extension_name) == 0 ||
            strcmp(file, psprintf("%s%s", extension_name, DLSUFFIX)) == 0)
            libraries.has_ours = true;
        else if (*path != '\0')
            libraries.others = lappend(libraries.others, makeString(path));
    }
    return libraries;
}

const config_generic& find_setting(const char* name) {
#if PG_VERSION_NUM >= 160000
    return *find_option(name, false, false, ERROR);
#else
    config_generic** candidate = get_guc_variables();
    while (strcmp((*candidate)->name, name) != 0)
        candidate++;
    return **candidate;
#endif
}

// The query may read `lists`, the values that ALTER DATABASE and ALTER ROLE have given to the parameter.
char* query_lists(const char* parameter, const char* query) {
    return query_value(psprintf("WITH lists AS ("
                                "  SELECT setdatabase, setrole, substr(item, strpos(item, '=') + 1) AS list"
                                "  FROM pg_db_role_setting, unnest(setconfig) item"
                                "  WHERE starts_with(item, '%s=')) %s",
                                parameter, query));
}

// What ALTER DATABASE has set, or for no database what ALTER ROLE ALL has. Null if nothing.
char* stored_session_list(Oid database) {
    return query_lists(session_list,
                       psprintf("SELECT list FROM lists WHERE setdatabase = %u AND setrole = 0", database));
}

char* as_literals(List* names) {
    StringInfo literals = makeStringInfo();
    for (int i = 0; i < list_length(names); i++)
        appendStringInfo(literals, "%s%s", i > 0 ? ", " : "", quote_literal_cstr(strVal(list_nth(names, i))));
    return literals->data;
}

} // namespace

bool names_library(const char* list) {
    return parse_libraries(list).has_ours;
}

bool is_empty_list(const char* list) {
    const Libraries libraries = parse_libraries(list);
    return !libraries.has_ours && libraries.others == NIL;
}

const char* command_line_list(const char* parameter) {
    const config_generic& setting = find_setting(parameter);
    return setting.reset_source == PGC_S_ARGV ? reinterpret_cast<const config_string&>(setting).reset_val
                                              : nullptr;
}

const char* server_list(const char* parameter, const char* ignored) {
    if (const char* list = command_line_list(parameter))
        return list;
    const char* list = query_value(psprintf("SELECT setting FROM pg_file_settings"
                                            " WHERE lower(name) = '%s' AND setting IS DISTINCT FROM %s"
                                            " ORDER BY seqno DESC LIMIT 1",
                                            parameter, ignored ? quote_literal_cstr(ignored) : "NULL"));
    return list ? list : "";
}

bool reload_would_fail() {
    return query_value("SELECT 1 FROM pg_file_settings HAVING count(error) > 0 AND NOT bool_or(applied)") !=
           nullptr;
}

bool started_with_flattened_line() {
    const config_generic& setting = find_setting(local_list);
    return setting.source == PGC_S_FILE && setting.sourcefile != nullptr &&
           std::string_view(setting.sourcefile).ends_with("/" PG_AUTOCONF_FILENAME) &&
           strcmp(local_preload_libraries_string, plugin_path) == 0;
}

// Changing them is left to the administrator, as they may serve other databases.
void warn_of_overriding_lists(const char* parameter) {
    const char* owners = query_lists(
        parameter,
        psprintf("SELECT string_agg(owner, ', ' ORDER BY owner) FROM ("
                 "  SELECT DISTINCT ON (setrole) list,"
                 "    CASE WHEN setrole <> 0 THEN 'role ' || setrole::regrole"
                 "         WHEN setdatabase <> 0 THEN 'this database' ELSE 'all roles' END AS owner"
                 "  FROM lists WHERE setdatabase IN (0, %u) ORDER BY setrole, setdatabase DESC"
                 ") effective WHERE list !~ '\\mparallel_copy\\M'",
                 MyDatabaseId));
    if (owners)
        ereport(WARNING, errcode(ERRCODE_WARNING), errmsg("some connections will not load parallel_copy"),
                errdetail("The server's %s is replaced for: %s.", parameter, owners),
                errhint("Reset those lists, or add parallel_copy to them."));
}

// The entry goes whoever made it: it is replicated and dumped, and refuses logins wherever the file is
// missing.
bool remove_database_entry() {
    const Libraries own = parse_libraries(stored_session_list(MyDatabaseId));
    if (!own.has_ours)
        return false;

    const char* for_all = stored_session_list(InvalidOid);
    const Libraries inherited = parse_libraries(for_all ? for_all : server_list(session_list));
    const char* alter = psprintf("ALTER DATABASE %s", quote_identifier(get_database_name(MyDatabaseId)));

    // Version 0.2 began with a copy of the inherited list, which may have grown since.
    if (list_difference(own.others, inherited.others) == NIL) {
        run_command(psprintf("%s RESET %s", alter, session_list));
        ereport(NOTICE, errmsg("removed parallel_copy from the database's %s", session_list));
        return true;
    }

    // Nothing tells a library that the server has retired since from one that the database asked for.
    const char* others = as_literals(own.others);
    run_command(psprintf("%s SET %s = %s", alter, session_list, others));
    ereport(
        WARNING, errcode(ERRCODE_WARNING),
        errmsg("removed parallel_copy from the database's %s, which still names %s", session_list, others),
        errhint("If that is an old copy of the server's list, run %s RESET %s.", alter, session_list));
    return true;
}

} // namespace parallel_copy::activation
