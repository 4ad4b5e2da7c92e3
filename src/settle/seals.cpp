#include "settle/seals.hpp"

#include "preload/names.hpp"
#include "settle/reject_columns.hpp"

extern "C" {
#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/partition.h"
#include "commands/extension.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

// Without the extension, anyone may have made a table of that name.
Relation open_seals(LOCKMODE lock) {
    const Oid extension = get_extension_oid(activation::extension_name, true);
    const Oid table = get_relname_relid("seals", get_namespace_oid(activation::extension_name, true));
    return OidIsValid(extension) && OidIsValid(table) &&
                   getExtensionOfObject(RelationRelationId, table) == extension
               ? try_table_open(table, lock)
               : nullptr;
}

// Of names, which pg_upgrade keeps, and so does a reject table that is made anew.
Datum digest_of(Oid rejects, const char* target, Datum description) {
    if (get_rel_relispartition(rejects))
        rejects = llast_oid(get_partition_ancestors(rejects));
    const char* whole =
        psprintf("%s %s %s", quote_literal_cstr(reject_columns::name_of(rejects)), quote_literal_cstr(target),
                 DatumGetCString(DirectFunctionCall1(jsonb_out, description)));
    return DirectFunctionCall1(sha256_bytea, CStringGetTextDatum(pg_server_to_any(
                                                 whole, static_cast<int>(std::strlen(whole)), PG_UTF8)));
}

// This snapshot takes no predicate lock, so serializable loads do not conflict here.
bool holds(Relation seals, Datum digest) {
    ScanKeyData key;
    ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_BYTEAEQ, digest);
    SysScanDesc scan = systable_beginscan(seals, InvalidOid, false, SnapshotSelf, 1, &key);
    const bool is_found = systable_getnext(scan) != nullptr;
    systable_endscan(scan);
    return is_found;
}

} // namespace

// There is no index, for which loads would wait on each other.
void seal(Oid rejects, const char* target, Datum description) {
    Relation seals = XactReadOnly ? nullptr : open_seals(RowExclusiveLock);
    if (seals == nullptr)
        return;
    Datum digest = digest_of(rejects, target, description);
    bool is_null = false;
    if (RelationGetDescr(seals)->natts == 1 && !holds(seals, digest))
        heap_insert(seals, heap_form_tuple(RelationGetDescr(seals), &digest, &is_null),
                    GetCurrentCommandId(true), HEAP_INSERT_NO_LOGICAL, nullptr);
    table_close(seals, NoLock);
}

bool is_sealed(Oid rejects, const char* target, Datum description) {
    Relation seals = open_seals(AccessShareLock);
    if (seals == nullptr)
        return false;
    const bool is_found = holds(seals, digest_of(rejects, target, description));
    table_close(seals, AccessShareLock);
    return is_found;
}

} // namespace parallel_copy
