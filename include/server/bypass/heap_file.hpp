// Operations on many blocks of a heap's file at once, which older storage managers do block by block.
//
// They mirror smgrzeroextend() of PostgreSQL 16 and smgrwritev() of 17, and call those where they exist.
// Before, they open the segment's file behind md.c. That is safe as it keeps no data of its own, and still
// gets one block of each segment, for which it requests the sync.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// The most pages that every version writes in one call.
inline constexpr std::size_t max_pages_per_write = 32;

// The caller holds the extension lock.
void add_zero_blocks(Relation heap, BlockNumber first, BlockNumber count);

// The blocks exist, and lie in one segment. The next checkpoint will sync them.
void write_blocks(Relation heap, BlockNumber first, std::span<const void*> pages);

// Asks the kernel to drop the clean blocks from its cache, and to start writing the others. They lie in one
// segment.
void uncache_blocks(Relation heap, BlockNumber first, BlockNumber count);

} // namespace parallel_copy
