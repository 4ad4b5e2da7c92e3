// Facts about an open table or index.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// Under wal_level = minimal, storage that is new in the transaction is synced by the commit and not logged.
inline bool skips_wal(Relation relation) {
    return RelationIsPermanent(relation) && !RelationNeedsWAL(relation);
}

} // namespace parallel_copy
