// Small helpers for a table or index.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "access/table.h"
#include "catalog/partition.h"
#include "storage/predicate.h"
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

// Tells a serializable transaction that it has written the table, which it must have locked. It may fail
// here.
inline void note_serializable_write(Oid table) {
    Relation relation = table_open(table, NoLock);
    CheckForSerializableConflictIn(relation, nullptr, InvalidBlockNumber);
    table_close(relation, NoLock);
}

} // namespace parallel_copy
