// Adds rows to a heap that several processes fill, leaving no page part empty.
#pragma once

#include "server/bypass/private_pages.hpp"
#include "store/heap/buffer_ring.hpp"
#include "store/heap/page_writer.hpp"
#include "store/heap/shared_heaps.hpp"

namespace parallel_copy {

// What the appenders of one process share.
struct AppendContext {
    TupleStamp stamp;
    BufferRing buffers;
    bool heaps_are_contended; // So much that the time for which one is locked counts more than the work done.
    Array<HeapRow> unplaced = {};
    PrivatePages private_pages = {};
};

class HeapAppender {
public:
    HeapAppender(Relation heap, SharedHeap& shared, bool new_storage, AppendContext& context);

    // Decides where the rows go. One process does this at a time, so it writes only the two pages that the
    // rows share with their neighbours, and leaves those in between to finish().
    //
    // "uses_toast" says that logical decoding needs these rows as one batch after their TOAST chunks.
    void begin(std::span<const HeapRow> rows, bool uses_toast);
    void finish();

    // For TOAST chunks under logical decoding, which must know that their row is still to come.
    void insert_singly(std::span<const HeapRow> rows);

    void close();

private:
    void start_shared_state();
    std::span<const HeapRow> reuse_free_space(std::span<const HeapRow> rows);
    void insert_through_server(std::span<const HeapRow> rows);
    void place(std::span<const HeapRow> rows);
    std::size_t write(BlockNumber block, PageState state, std::span<const HeapRow> rows);
    void write_fresh(BlockNumber block, std::span<const HeapRow> rows);
    void write_middle_pages();
    int server_options() const;

    Relation heap_;
    SharedHeap& shared_;
    bool new_storage_;
    AppendContext& context_;
    PageWriter pages_;
    PageState fresh_pages_;

    std::span<const HeapRow> middle_rows_;
    BlockNumber middle_block_ = InvalidBlockNumber;
    Array<HeapRow> displaced_; // Another session took their page.
    std::size_t rows_left_ = 0;
    bool uses_toast_ = false;
};

} // namespace parallel_copy
