#include "server/table_creation.hpp"

extern "C" {
#include "catalog/namespace.h"
#include "common/hashfn.h"
#include "storage/lock.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {

Oid find_or_claim_table(const RangeVar* name) {
    Oid table = RangeVarGetRelid(name, RowExclusiveLock, true);
    if (OidIsValid(table))
        return table;

    // The functions for advisory locks use 1 and 2, so users cannot take this lock.
    constexpr uint16 lock_space = 0x7063;
    LOCKTAG tag;
    SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, RangeVarGetCreationNamespace(name),
                         string_hash(name->relname, NAMEDATALEN), lock_space);
    (void)LockAcquire(&tag, ExclusiveLock, false, false);
    AcceptInvalidationMessages();
    table = RangeVarGetRelid(name, RowExclusiveLock, true);
    if (OidIsValid(table))
        LockRelease(&tag, ExclusiveLock, false);
    return table;
}

const char* qualified_name(const RangeVar* name, Oid table) {
    Oid schema = OidIsValid(table) ? get_rel_namespace(table) : RangeVarGetCreationNamespace(name);
    return quote_qualified_identifier(get_namespace_name_or_temp(schema), name->relname);
}

} // namespace parallel_copy
