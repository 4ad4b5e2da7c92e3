#include "server/bypass/private_pages.hpp"

#include "server/bypass/page_checksum.hpp"

extern "C" {
#include "executor/instrument.h"
}

namespace parallel_copy {

Page PrivatePages::add(Relation heap, BlockNumber block) {
    Assert(RelationUsesLocalBuffers(heap));
    // Direct I/O needs aligned memory.
    if (images_ == nullptr)
        images_ = reinterpret_cast<char*>(
            TYPEALIGN(BLCKSZ, MemoryContextAlloc(context_, (max_pages_per_write + 1) * BLCKSZ)));
    // Aligned runs never cross the end of a segment.
    if (heap != heap_ || block != first_ + count_ || block % max_pages_per_write == 0) {
        finish();
        heap_ = heap;
        first_ = block;
    }
    PageInit(page(count_), BLCKSZ, 0);
    return page(count_++);
}

void PrivatePages::finish() {
    std::size_t count = std::exchange(count_, 0);
    if (count == 0)
        return;
    std::array<const void*, max_pages_per_write> pages{};
    for (std::size_t i = 0; i < count; i++) {
        set_page_checksum(page(i), first_ + i);
        pages[i] = page(i);
    }
    write_blocks(heap_, first_, std::span(pages).first(count));
    pgBufferUsage.local_blks_written += static_cast<int64>(count);
}

} // namespace parallel_copy
