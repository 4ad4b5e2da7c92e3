// Makes the file of a heap or an index longer.
#pragma once

#include "store/heap/buffer_ring.hpp"

namespace parallel_copy {

// Adds zeroed blocks, and returns the first. With "buffers", it also puts them in the cache, which spares
// reading them. That is safe only while extending, and so takes time that other processes may wait for.
BlockNumber extend_heap(Relation heap, BlockNumber count, BufferRing* buffers);

struct BlockRange {
    BlockNumber first;
    BlockNumber count;
};

inline constexpr BlockNumber max_cached_extension = 64;

// Adds at least one zeroed block, and no more than "most" or the limit above, and puts them in the cache
// outside any ring.
BlockRange extend_cached(Relation relation, BlockNumber most);

} // namespace parallel_copy
