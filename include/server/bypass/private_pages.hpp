// Writes new pages of a temporary table straight to its file, many at a time. The local buffers would take a
// system call for each.
//
// It mirrors FlushLocalBuffer(). No other process uses the file, it needs neither WAL nor a sync, and blocks
// that were just added are in no buffer.
#pragma once

#include "server/bypass/heap_file.hpp"
#include "server/memory.hpp"

extern "C" {
#include "storage/bufpage.h"
}

namespace parallel_copy {

class PrivatePages {
public:
    // Returns an empty page for the block, to be filled before the next call.
    Page add(Relation heap, BlockNumber block);
    // Call before anything reads the blocks.
    void finish();

private:
    Page page(std::size_t number) const { return images_ + number * BLCKSZ; }

    MemoryContext context_ = CurrentMemoryContext;
    char* images_ = nullptr;
    Relation heap_ = nullptr;
    BlockNumber first_ = 0;
    std::size_t count_ = 0;
};

} // namespace parallel_copy
