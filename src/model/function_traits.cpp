#include "model/function_traits.hpp"

#include "server/relations.hpp"

extern "C" {
#include "access/transam.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_language.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

HeapTuple find_function(Oid function) {
    HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for function %u", function);
    return tuple;
}

object_access_hook_type earlier_access_hook = nullptr;
ExecutorStart_hook_type earlier_start_hook = nullptr;
Oid loaded_root = InvalidOid;
Oid volatile_function = InvalidOid; // The last that this worker has come to.

void note_volatile_function(ObjectAccessType access, Oid catalog, Oid object, int sub_id, void* argument) {
    if (earlier_access_hook != nullptr)
        earlier_access_hook(access, catalog, object, sub_id, argument);
    if (access == OAT_FUNCTION_EXECUTE && object >= FirstNormalObjectId &&
        FunctionTraits(object).sees_loaded_rows())
        volatile_function = object;
}

bool reads_loaded_table(const PlannedStmt& query) {
    ListCell* cell = nullptr;
    foreach (cell, query.rtable) {
        const auto* entry = lfirst_node(RangeTblEntry, cell);
        if (entry->rtekind == RTE_RELATION && root_of(entry->relid) == loaded_root)
            return true;
    }
    return false;
}

// No hook tells when a function returns, so any later query may be its own.
void refuse_volatile_query(QueryDesc* query, int flags) {
    if (OidIsValid(volatile_function) && reads_loaded_table(*query->plannedstmt))
        ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
                errmsg("VOLATILE function %s cannot run in a worker of the load",
                       format_procedure(volatile_function)),
                errdetail("It would not see the earlier rows."),
                errhint("Mark the function that leads to it VOLATILE too."));
    (earlier_start_hook != nullptr ? earlier_start_hook : standard_ExecutorStart)(query, flags);
}

} // namespace

FunctionTraits::FunctionTraits(Oid function) {
    HeapTuple tuple = find_function(function);
    std::memcpy(&form_, GETSTRUCT(tuple), offsetof(FormData_pg_proc, proargtypes));
    ReleaseSysCache(tuple);
}

bool FunctionTraits::is_built_in() const {
    return form_.oid < FirstNormalObjectId;
}

bool FunctionTraits::is_compiled() const {
    return form_.prolang == INTERNALlanguageId || form_.prolang == ClanguageId;
}

bool FunctionTraits::is_in_sql() const {
    return form_.prolang == SQLlanguageId;
}

bool FunctionTraits::is_in_plpgsql() const {
    return std::string_view(get_language_name(form_.prolang, false)) == "plpgsql";
}

bool FunctionTraits::is_named(std::initializer_list<std::string_view> names) const {
    return std::find(names.begin(), names.end(), NameStr(form_.proname)) != names.end();
}

bool FunctionTraits::sees_loaded_rows() const {
    return is_volatile() && (form_.prorettype == TRIGGEROID || !is_compiled());
}

// A function that runs queries leaves state behind that only a rollback clears. One in C that is immutable,
// or only generates values, has no reason to.
bool FunctionTraits::leaves_no_state() const {
    return form_.prolang == INTERNALlanguageId ||
           (form_.prolang == ClanguageId && form_.prorettype != TRIGGEROID &&
            (form_.provolatile == PROVOLATILE_IMMUTABLE || form_.pronargs == 0));
}

// The server's own stable functions that run queries are not marked as safe.
bool FunctionTraits::ignores_stored_rows() const {
    if (is_volatile())
        return is_seeded_random() ||
               (is_compiled() && is_named({"gen_random_uuid", "uuidv4", "uuid_generate_v4"}));
    if (is_built_in())
        return is_marked_safe() && !is_named({"pg_current_snapshot", "txid_current_snapshot"});
    return form_.provolatile == PROVOLATILE_IMMUTABLE;
}

bool FunctionTraits::is_seeded_random() const {
    return is_built_in() && is_named({"random", "random_normal"});
}

// An extension's generator of identifiers usually puts the time first.
bool FunctionTraits::tells_time() const {
    if (!is_volatile() || !is_compiled() || form_.prorettype == TRIGGEROID)
        return false;
    if (is_built_in())
        return is_named({"clock_timestamp", "timeofday", "uuidv7"});
    return (form_.pronargs == 0 || form_.prorettype == UUIDOID) &&
           !is_named({"gen_random_uuid", "uuid_generate_v4"});
}

bool FunctionTraits::measures_values() const {
    return is_built_in() && is_named({"pg_column_size", "pg_column_compression", "pg_column_toast_chunk_id"});
}

bool FunctionTraits::needs_client_encoding() const {
    return is_built_in() && pg_get_client_encoding() != GetDatabaseEncoding() &&
           (form_.oid == F_PG_CLIENT_ENCODING ||
            (form_.prorettype == BYTEAOID && std::string_view(NameStr(form_.proname)).ends_with("send")));
}

std::optional<Datum> FunctionTraits::attribute(AttrNumber column) const {
    HeapTuple tuple = find_function(form_.oid);
    bool null = false;
    Datum value = SysCacheGetAttr(PROCOID, tuple, column, &null);
    std::optional<Datum> copy;
    if (!null)
        copy = PointerGetDatum(PG_DETOAST_DATUM_COPY(value));
    ReleaseSysCache(tuple);
    return copy;
}

const char* FunctionTraits::source() const {
    if (!is_in_sql() && !is_in_plpgsql())
        return nullptr;
    return TextDatumGetCString(attribute(Anum_pg_proc_prosqlbody)
                                   ? DirectFunctionCall1(pg_get_function_sqlbody, ObjectIdGetDatum(form_.oid))
                                   : attribute(Anum_pg_proc_prosrc).value_or(CStringGetTextDatum("")));
}

void FunctionTraits::apply_parser_settings() const {
    std::optional<Datum> array = attribute(Anum_pg_proc_proconfig);
    Datum* clauses = nullptr;
    int count = 0;
    if (array)
        deconstruct_array(DatumGetArrayTypeP(*array), TEXTOID, -1, false, TYPALIGN_INT, &clauses, nullptr,
                          &count);
    for (Datum clause : std::span(clauses, count)) {
        const char* setting = TextDatumGetCString(clause);
        for (const char* name : {"search_path", "standard_conforming_strings"}) {
            if (std::string_view(setting).starts_with(psprintf("%s=", name)))
                set_config_option(name, setting + std::strlen(name) + 1, PGC_USERSET, PGC_S_SESSION,
                                  GUC_ACTION_SAVE, true, 0, false);
        }
    }
}

void guard_against_volatile_functions(Oid target) {
    loaded_root = root_of(target);
    earlier_access_hook = std::exchange(object_access_hook, note_volatile_function);
    earlier_start_hook = std::exchange(ExecutorStart_hook, refuse_volatile_query);
}

} // namespace parallel_copy
