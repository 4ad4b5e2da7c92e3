// A leaf's TOAST table and its indexes, opened at the first value that needs them.
#pragma once

#include "store/heap/heap_appender.hpp"

namespace parallel_copy {

class ToastTable {
public:
    ToastTable(Relation owner, SharedHeap& shared, bool new_storage, AppendContext& context)
        : owner_(owner), shared_(shared), new_storage_(new_storage), context_(context) {}

    // Forms the tuples of a new value in "memory", and returns its id.
    Oid cut_into_chunks(std::span<const char> value, uint32 leaf, Arena& memory, Array<HeapRow>& chunks);

    // A worker cannot see which ids a temporary table has in use, so it gives provisional ones: the place of
    // the value's first chunk in "chunks". The leader replaces them in each chunk in turn, and then in the
    // rows.
    void give_final_id(const HeapRow& chunk, Array<Oid>& final_ids);
    void point_to_final_ids(const HeapRow& row, std::span<const Oid> final_ids) const;

    void write(std::span<const HeapRow> chunks);
    void close();

private:
    void open();
    Oid new_id() const;

    Relation owner_;
    SharedHeap& shared_;
    bool new_storage_;
    AppendContext& context_;
    MemoryContext memory_ = CurrentMemoryContext;

    Relation heap_ = nullptr;
    Relation* indexes_ = nullptr; // There are two during REINDEX CONCURRENTLY.
    int index_count_ = 0;
    int valid_index_ = 0;
    TupleFormer* former_ = nullptr;
    HeapAppender* appender_ = nullptr;
};

} // namespace parallel_copy
