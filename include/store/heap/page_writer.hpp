// Puts tuples on one heap page, and logs them as the server logs a multi-insert.
#pragma once

#include "rows/tuple_former.hpp"
#include "store/heap/buffer_ring.hpp"

extern "C" {
#include "storage/bufmgr.h"
}

namespace parallel_copy {

enum class PageState : uint8 {
    cached,  // Probably.
    on_disk, // Fresh, but others can reach the table, and may have filled and evicted the page.
    zeros,   // Fresh, in a table that nobody else can reach.
};

// Appends at the next offsets, as redo will. The rows must fit.
void put_on_page(Page page, BlockNumber block, std::span<const HeapRow> rows);

class PageWriter {
public:
    PageWriter(Relation heap, bool freeze);

    // How many of the rows fit on an empty page. Always at least one.
    std::size_t count_for_new_page(std::span<const HeapRow> rows) const;

    // Stores the leading rows that fit, and returns their number. That may be fewer than planned, since any
    // session may use a page once it exists.
    //
    // Logical decoding forgets the TOAST chunks that it has gathered at a record that ends a batch. The
    // record says so if it stores "rows_to_end_batch" rows or more.
    std::size_t write(BlockNumber block, PageState state, BufferRing& buffers, std::span<const HeapRow> rows,
                      std::size_t rows_to_end_batch);

    void release();

private:
    std::size_t count_fitting(std::span<const HeapRow> rows, std::size_t free_bytes, std::size_t items) const;

    Relation heap_;
    bool freeze_;
    std::size_t reserved_bytes_; // By the fillfactor.
    Buffer visibility_map_ = InvalidBuffer;
};

} // namespace parallel_copy
