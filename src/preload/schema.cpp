#include "server/postgres.hpp"

#include "preload/catalog_query.hpp"
#include "preload/names.hpp"
#include "preload/schema.hpp"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy::activation {
namespace {

// Also visits the objects that an open transaction has made, with the rights that it had before our claim.
template <class Row, class Visitor>
void for_each_in_schema(Oid catalog_id, AttrNumber schema_column, Visitor visit) {
    SnapshotData snapshot{};
    InitDirtySnapshot(snapshot);
    ScanKeyData key;
    ScanKeyInit(&key, schema_column, BTEqualStrategyNumber, F_OIDEQ,
                ObjectIdGetDatum(get_namespace_oid(extension_name, false)));
    Relation catalog = table_open(catalog_id, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, &snapshot, 1, &key);
    while (HeapTuple tuple = systable_getnext(scan))
        visit(*reinterpret_cast<const Row*>(GETSTRUCT(tuple)));
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
}

[[noreturn]] void refuse(const char* kind, const NameData& name, Oid owner) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("schema \"%s\" holds %s \"%s\" of role \"%s\", who is not a superuser", extension_name,
                   kind, NameStr(name), GetUserNameFromId(owner, false)),
            errdetail("A call of one of the extension's functions could reach it instead."),
            errhint("Drop it, or move it to another schema."));
}

} // namespace

void claim_schema() {
    if (query_value("SELECT 1 FROM pg_namespace JOIN pg_roles r ON r.oid = nspowner"
                    " WHERE nspname = 'parallel_copy' AND NOT rolsuper"))
        run_command(psprintf("ALTER SCHEMA parallel_copy OWNER TO %s",
                             quote_identifier(GetUserNameFromId(GetUserId(), false))));

    if (const char* creators = query_value(
            "SELECT string_agg(CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ')"
            " FROM pg_namespace, aclexplode(nspacl)"
            " WHERE nspname = 'parallel_copy' AND privilege_type = 'CREATE' AND grantee <> nspowner"))
        run_command(psprintf("REVOKE CREATE ON SCHEMA parallel_copy FROM %s CASCADE", creators));
}

void refuse_impostors() {
    const Oid extension = get_extension_oid(extension_name, false);
    auto is_member = [&](Oid function) {
        return getExtensionOfObject(ProcedureRelationId, function) == extension;
    };

    // Renaming a function takes the right to create in its schema, so only present names matter.
    List* our_names = NIL;
    for_each_in_schema<FormData_pg_proc>(
        ProcedureRelationId, Anum_pg_proc_pronamespace, [&](const auto& row) {
            if (is_member(row.oid))
                our_names = lappend(our_names, makeString(pstrdup(NameStr(row.proname))));
        });
    for_each_in_schema<FormData_pg_proc>(
        ProcedureRelationId, Anum_pg_proc_pronamespace, [&](const auto& row) {
            if (!superuser_arg(row.proowner) && !is_member(row.oid) &&
                list_member(our_names, makeString(pstrdup(NameStr(row.proname)))))
                refuse("function", row.proname, row.proowner);
        });

    // A call with one argument can be read as a cast, which runs a domain's checks. Renaming a type takes no
    // right on its schema, so any name will do. Calls are never casts to row types.
    for_each_in_schema<FormData_pg_type>(TypeRelationId, Anum_pg_type_typnamespace, [&](const auto& row) {
        if (!superuser_arg(row.typowner) && row.typtype != TYPTYPE_COMPOSITE && !IsTrueArrayType(&row))
            refuse("type", row.typname, row.typowner);
    });
}

} // namespace parallel_copy::activation
