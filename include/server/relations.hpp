// Facts about a table or index.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "catalog/partition.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {

// Under wal_level = minimal, storage that is new in the transaction is synced by the commit and not logged.
inline bool skips_wal(Relation relation) {
    return RelationIsPermanent(relation) && !RelationNeedsWAL(relation);
}

// The top of its tree of partitions, or the table itself.
inline Oid root_of(Oid table) {
    List* ancestors = get_rel_relispartition(table) ? get_partition_ancestors(table) : NIL;
    return ancestors != NIL ? llast_oid(ancestors) : table;
}

} // namespace parallel_copy
