// Makes the file of a heap or an index longer, by many blocks at once.
//
// It mirrors ExtendBufferedRelBy(), which PostgreSQL 15 lacks, and which pins each block that it adds. It
// takes the same lock, even for a table that is new in the transaction, since workers share that too.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

struct BlockRange {
    BlockNumber first;
    BlockNumber count;
};

// Adds zeroed blocks, and returns the first. "cache" may put them in buffers with RBM_ZERO_AND_LOCK, which
// spares reading them. That is safe only while extending, and so takes time that other processes may wait
// for.
BlockNumber extend(Relation relation, BlockNumber count, ActionOn<BlockRange> cache);

inline constexpr BlockNumber max_cached_extension = 64;

// Adds at least one zeroed block, and no more than "most" or the limit above, and puts them in the cache
// outside any ring.
BlockRange extend_cached(Relation relation, BlockNumber most);

} // namespace parallel_copy
