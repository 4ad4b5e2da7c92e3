#include "plan/planner.hpp"

#include "server/triggers.hpp"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "commands/extension.h"
#include "utils/acl.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

// Whether "matches" accepts a row of another extension's catalog. It is given a function that returns the
// row's value in a named column.
template <class Predicate>
bool catalog_has_row(const char* schema, const char* name, Predicate matches) {
    // By OID, since the caller need not have the right to use the schema.
    Oid id = get_relname_relid(name, get_namespace_oid(schema, true));
    if (!OidIsValid(id))
        return true; // A version that we do not know: leave every table to it.

    Relation catalog = table_open(id, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, nullptr, 0, nullptr);
    // Not heap_getattr(), which from the releases of November 2026 calls a function that older ones lack.
    TupleTableSlot* slot = MakeSingleTupleTableSlot(RelationGetDescr(catalog), &TTSOpsHeapTuple);
    bool found = false;
    for (HeapTuple row = nullptr; !found && (row = systable_getnext(scan)) != nullptr;) {
        ExecStoreHeapTuple(row, slot, false);
        bool understood = true;
        auto value_of = [&](const char* column) {
            AttrNumber attribute = get_attnum(id, column);
            bool null = attribute == InvalidAttrNumber;
            Datum value = null ? 0 : slot_getattr(slot, attribute, &null);
            understood = understood && !null;
            return value;
        };
        found = matches(value_of) || !understood;
    }
    ExecDropSingleTupleTableSlot(slot);
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return found;
}

bool is_citus_table(Relation table) {
    return catalog_has_row("pg_catalog", "pg_dist_partition", [&](auto value_of) {
        return DatumGetObjectId(value_of("logicalrelid")) == RelationGetRelid(table);
    });
}

bool is_timescale_table(Relation table) {
    const char* schema = get_namespace_name(RelationGetNamespace(table));
    auto is_named = [](Datum name, const char* wanted) {
        return name != 0 && std::strcmp(DatumGetCString(name), wanted) == 0;
    };
    auto names_table = [&](auto value_of) {
        return is_named(value_of("table_name"), RelationGetRelationName(table)) &&
               is_named(value_of("schema_name"), schema);
    };
    return catalog_has_row("_timescaledb_catalog", "hypertable", names_table) ||
           catalog_has_row("_timescaledb_catalog", "chunk", names_table);
}

bool has_extension(const char* name) {
    return OidIsValid(get_extension_oid(name, true));
}

// Two scans of pg_extension would be much of a tiny load's time. That catalog sends no invalidations before
// PostgreSQL 18, but neither extension can be created without creating functions.
bool may_have_managers() {
    static uint64 function_changes = 0;
    static std::optional<uint64> absent_at;
    static bool is_watching = false;
    if (!std::exchange(is_watching, true))
        CacheRegisterSyscacheCallback(
            PROCOID, [](Datum, int, uint32) { function_changes++; }, 0);

    uint64 now = function_changes;
    if (absent_at != now && (has_extension("citus") || has_extension("timescaledb")))
        return true;
    absent_at = now;
    return false;
}

} // namespace

const char* managing_extension(Relation table) {
    if (!may_have_managers())
        return nullptr;
    if (has_extension("citus") && is_citus_table(table))
        return "citus";
    if (has_extension("timescaledb") && is_timescale_table(table))
        return "timescaledb";
    return nullptr;
}

bool may_insert_any_column(Oid table) {
    return pg_class_aclcheck(table, GetUserId(), ACL_INSERT) == ACLCHECK_OK ||
           pg_attribute_aclcheck_all(table, GetUserId(), ACL_INSERT, ACLMASK_ANY) == ACLCHECK_OK;
}

bool accepts_rows(Relation target) {
    char kind = target->rd_rel->relkind;
    return kind == RELKIND_RELATION || kind == RELKIND_PARTITIONED_TABLE || kind == RELKIND_FOREIGN_TABLE ||
           has_instead_triggers(target->trigdesc);
}

bool is_indirect(Relation target) {
    char kind = target->rd_rel->relkind;
    return (kind == RELKIND_VIEW || kind == RELKIND_FOREIGN_TABLE) && accepts_rows(target) &&
           managing_extension(target) == nullptr;
}

Obstacle check_target_kind(Relation target) {
    switch (target->rd_rel->relkind) {
    case RELKIND_RELATION:
    case RELKIND_PARTITIONED_TABLE:
        break;
    case RELKIND_VIEW:
        return {"it is a view", "Load the tables behind the view."};
    case RELKIND_FOREIGN_TABLE:
        return {"it is a foreign table", "Run the load on the foreign server."};
    default:
        return {"it is not a table", "Load a table."};
    }
    if (check_enable_rls(RelationGetRelid(target), InvalidOid, true) == RLS_ENABLED)
        return {"row-level security applies, under which COPY FROM is refused",
                "Load it as a role that bypasses the policies."};
    if (RELATION_IS_OTHER_TEMP(target))
        return {"it is a temporary table of another connection", "Run the load in that connection."};
    if (const char* extension = managing_extension(target))
        return {psprintf("extension \"%s\" manages it", extension), "That extension runs the load."};
    return {};
}

} // namespace parallel_copy
