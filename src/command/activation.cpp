// The library joins the database's session_preload_libraries. That setting is no member of the extension, so
// a hook takes the entry out again. Both changes are catalog updates, and roll back with their transaction.
//
// The login event triggers of 17 and later were rejected. Creating one blocks logins until its transaction
// ends. On a standby, logins fail if the default isolation level is serializable, and on 17.10 they also fail
// after the last such trigger is dropped.
#include "server/postgres.hpp"

extern "C" {
#include "catalog/objectaccess.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_db_role_setting.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/guc_tables.h"
#include "utils/snapmgr.h"
#include "utils/varlena.h"
}

#include "command/activation.hpp"

namespace parallel_copy {
namespace {

constexpr const char* library_name = "parallel_copy";

object_access_hook_type next_object_access_hook = nullptr;

// Returns the single value of a query that may read `lists`, the values that ALTER DATABASE and ALTER ROLE
// have given to session_preload_libraries. Returns null for no row or a null.
char* query_lists(const char* query) {
    const char* sql = psprintf("WITH lists AS ("
                               "  SELECT setdatabase, setrole, substr(item, strpos(item, '=') + 1) AS list"
                               "  FROM pg_db_role_setting, unnest(setconfig) item"
                               "  WHERE starts_with(item, 'session_preload_libraries=')) %s",
                               query);
    MemoryContext caller = CurrentMemoryContext;
    char* result = nullptr;

    // This runs as a superuser, so the caller's schemas must not supply any name.
    const int nest_level = NewGUCNestLevel();
    set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true,
                      0, false);
    CommandCounterIncrement();
    PushActiveSnapshot(GetLatestSnapshot());
    SPI_connect();
    if (SPI_execute(sql, true, 1) != SPI_OK_SELECT)
        elog(ERROR, "could not read session_preload_libraries");
    if (SPI_processed > 0) {
        if (const char* value = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1))
            result = MemoryContextStrdup(caller, value);
    }
    SPI_finish();
    PopActiveSnapshot();
    AtEOXact_GUC(true, nest_level);
    return result;
}

// The database's own list, or null if it has none.
char* database_list() {
    return query_lists(
        psprintf("SELECT list FROM lists WHERE setdatabase = %u AND setrole = 0", MyDatabaseId));
}

// The list that the database's own would hide. This connection's value shows it only if nothing has replaced
// it.
char* inherited_list() {
    return query_lists("SELECT coalesce("
                       "  (SELECT list FROM lists WHERE setdatabase = 0 AND setrole = 0),"
                       "  (SELECT setting FROM pg_settings"
                       "   WHERE name = 'session_preload_libraries' AND source = 'command line'),"
                       "  (SELECT setting FROM pg_file_settings"
                       "   WHERE lower(name) = 'session_preload_libraries' ORDER BY seqno DESC LIMIT 1),"
                       "  '')");
}

// A list of libraries, parted into this library and the String nodes of all others.
struct Libraries {
    bool has_ours = false;
    List* others = NIL;
};

Libraries parse_libraries(const char* list) {
    List* paths = NIL;
    if (!SplitDirectoriesString(pstrdup(list), ',', &paths))
        ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("invalid list of libraries \"%s\"", list));

    Libraries libraries;
    for (int i = 0; i < list_length(paths); i++) {
        char* path = static_cast<char*>(list_nth(paths, i));
        const char* separator = last_dir_separator(path);
        const char* file = separator ? separator + 1 : path;
        if (strcmp(file, library_name) == 0 || strcmp(file, psprintf("%s%s", library_name, DLSUFFIX)) == 0)
            libraries.has_ours = true;
        else if (*path != '\0')
            libraries.others = lappend(libraries.others, makeString(path));
    }
    return libraries;
}

// Sets the database's list, or resets it when there are no names.
void store_database_list(List* names) {
    VariableSetStmt* statement = makeNode(VariableSetStmt);
    statement->kind = names == NIL ? VAR_RESET : VAR_SET_VALUE;
    statement->name = pstrdup("session_preload_libraries");
    for (int i = 0; i < list_length(names); i++) {
        A_Const* argument = makeNode(A_Const);
        argument->val.sval = *list_nth_node(String, names, i);
        statement->args = lappend(statement->args, argument);
    }
    AlterSetting(MyDatabaseId, InvalidOid, statement);
}

// CREATE EXTENSION hides its script's notices by raising client_min_messages. Returns the level before that.
int callers_message_level() {
#if PG_VERSION_NUM >= 160000
    const config_generic* setting = find_option("client_min_messages", false, false, ERROR);
#else
    config_generic** candidate = get_guc_variables();
    while (strcmp((*candidate)->name, "client_min_messages") != 0)
        candidate++;
    const config_generic* setting = *candidate;
#endif
    const GucStack* saved = setting->stack;
    return creating_extension && saved && saved->state == GUC_SAVE ? saved->prior.val.intval
                                                                   : client_min_messages;
}

void report_activation(const char* detail, const char* hint = nullptr) {
    const int level = client_min_messages;
    client_min_messages = callers_message_level();
    ereport(NOTICE, errmsg("connections to this database now load parallel_copy"), errdetail("%s", detail),
            hint ? errhint("%s", hint) : 0);
    client_min_messages = level;
}

// A role's list replaces the database's. Changing it is left to the administrator, as it may serve other
// databases.
void warn_of_roles_with_own_list() {
    const char* roles = query_lists(
        psprintf("SELECT string_agg(role, ', ' ORDER BY role) FROM ("
                 "  SELECT DISTINCT ON (setrole) setrole::regrole::text AS role, list FROM lists"
                 "  WHERE setrole <> 0 AND setdatabase IN (0, %u) ORDER BY setrole, setdatabase DESC"
                 ") effective WHERE list !~ '\\mparallel_copy\\M'",
                 MyDatabaseId));
    if (roles)
        ereport(WARNING, errcode(ERRCODE_WARNING), errmsg("some roles will not load parallel_copy"),
                errdetail("These roles have their own session_preload_libraries: %s.", roles),
                errhint("Add parallel_copy to their lists with ALTER ROLE."));
}

void add_to_database_list() {
    const char* own = database_list();
    const Libraries libraries = parse_libraries(own ? own : inherited_list());
    if (libraries.has_ours) {
        report_activation("Nothing was changed, as session_preload_libraries already names it.");
        return;
    }

    // Hooks run in the reverse order of loading, and those loaded later must still see the statements we
    // take.
    store_database_list(lcons(makeString(pstrdup(library_name)), libraries.others));
    report_activation(
        psprintf("The database's session_preload_libraries is now \"%s\". DROP EXTENSION undoes this.",
                 database_list()),
        "Install the library on every standby. In a copy of this database, run SELECT "
        "parallel_copy.activate().");
}

void activate() {
    if (!superuser())
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("must be superuser to activate parallel_copy"));
    PreventCommandIfReadOnly("parallel_copy.activate()");

    if (parse_libraries(shared_preload_libraries_string).has_ours) {
        report_activation("Nothing was changed, as shared_preload_libraries already names it.");
    } else {
        add_to_database_list();
        warn_of_roles_with_own_list();
    }
}

// The entry goes whoever made it. A restored dump sets it before it creates the extension, and an entry that
// outlived the library's file would refuse every login.
void remove_from_database_list() {
    const char* own = database_list();
    if (!own)
        return;
    const Libraries libraries = parse_libraries(own);
    if (!libraries.has_ours)
        return;

    const bool only_inherited = equal(libraries.others, parse_libraries(inherited_list()).others);
    store_database_list(only_inherited ? NIL : libraries.others);
    ereport(NOTICE, errmsg("removed parallel_copy from the database's session_preload_libraries"));
}

void on_object_access(ObjectAccessType access, Oid class_id, Oid object_id, int sub_id, void* argument) {
    if (next_object_access_hook)
        next_object_access_hook(access, class_id, object_id, sub_id, argument);
    if (access != OAT_DROP || class_id != ExtensionRelationId ||
        object_id != get_extension_oid(library_name, true))
        return;

    // The schema's owner can drop the extension by cascade without being allowed to change the setting.
    Oid user = InvalidOid;
    int security_context = 0;
    GetUserIdAndSecContext(&user, &security_context);
    SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, security_context | SECURITY_LOCAL_USERID_CHANGE);
    remove_from_database_list();
    SetUserIdAndSecContext(user, security_context);
}

} // namespace

void install_activation_hooks() {
    next_object_access_hook = object_access_hook;
    object_access_hook = on_object_access;
}

} // namespace parallel_copy

PARALLEL_COPY_FUNCTION(parallel_copy_activate) {
    parallel_copy::activate();
    PG_RETURN_VOID();
}
