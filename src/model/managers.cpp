#include "model/managers.hpp"

#include "server/catalog_scan.hpp"
#include "server/session_settings.hpp"
#include "server/timescaledb.hpp"

extern "C" {
#include "catalog/catalog.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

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

bool is_citus_table(Oid table) {
    bool is_listed = false;
    auto compare = [&](CatalogRow row) { is_listed |= DatumGetObjectId(row[0].value) == table; };
    return !scan_catalog("pg_catalog", "pg_dist_partition", {"logicalrelid"}, compare) || is_listed;
}

// It leaves every COPY to the server while a dump is restored.
bool timescaledb_is_at_work() {
    return timescaledb_is_loaded() && !setting_is_on("timescaledb.restoring");
}

// Its library knows, whatever this version's catalog looks like.
bool is_hypertable_or_chunk(Oid table) {
    auto* is_hypertable = find_symbol<bool(Oid)>("ts_is_hypertable");
    if (is_hypertable == nullptr || is_hypertable(table))
        return true;
    // The function for partitions reads pg_inherits, which lists chunks too.
    return !get_rel_relispartition(table) && has_superclass(table) &&
           is_hypertable(get_partition_parent(table, true));
}

} // namespace

Manager manager_of(Oid table) {
    if (!may_have_managers())
        return Manager::none;
    const char kind = get_rel_relkind(table);
    if ((kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE && kind != RELKIND_FOREIGN_TABLE) ||
        get_rel_persistence(table) == RELPERSISTENCE_TEMP || IsCatalogRelationOid(table))
        return Manager::none;
    if (citus_is_installed() && is_citus_table(table))
        return Manager::citus;
    if (has_extension("timescaledb") && timescaledb_is_at_work() && is_hypertable_or_chunk(table))
        return Manager::timescaledb;
    return Manager::none;
}

bool citus_is_installed() {
    return has_extension("citus");
}

void refuse_citus_table(Oid table, const char* use) {
    if (manager_of(table) == Manager::citus)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("%s \"%s\" cannot be a table that Citus manages", use, get_rel_name(table)),
                errhint("Name a local table, in a schema that is not distributed."));
}

AttrNumber distribution_column_of(Relation table) {
    AttrNumber column = InvalidAttrNumber;
    scan_catalog("pg_catalog", "pg_dist_partition", {"logicalrelid", "partkey"}, [&](CatalogRow row) {
        if (DatumGetObjectId(row[0].value) != RelationGetRelid(table) || row[1].isnull)
            return;
        if (auto* key = static_cast<Node*>(stringToNode(TextDatumGetCString(row[1].value))); IsA(key, Var))
            column = castNode(Var, key)->varattno;
    });
    return column;
}

} // namespace parallel_copy
