// The tuples that a process has formed and not yet written, for any number of leaves.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "store/heap/toaster.hpp"

namespace parallel_copy {

// A leaf as one process writes it.
struct LeafWriter {
    LeafWriter(Relation table, uint32 leaf, const LeafPlan& plan, SharedLeaf& shared, AppendContext& context);

    Relation relation;
    uint32 number;
    TupleFormer former;
    HeapAppender heap;
    ToastTable toast;
};

class RowBatch {
public:
    RowBatch(const LoadPlan& plan, const SharedHeaps& heaps, ChunkQueue& turns);

    // The relation must stay open until close().
    LeafWriter& leaf(uint32 number, Relation table);
    Relation relation_of(uint32 leaf) const { return leaves_[leaf]->relation; }

    // Uses the current memory context for what it needs only meanwhile.
    void add(LeafWriter& leaf, const Datum* values, bool* nulls, uint64 line) {
        char* tuple = memory_.reserve(TupleFormer::room_needed);
        std::size_t size = leaf.former.form(values, nulls, tuple);
        if (unlikely(size == 0))
            size = form_wide_row(leaf, values, nulls, tuple);
        memory_.commit(size);
        rows_.push({reinterpret_cast<HeapTupleHeader>(tuple), static_cast<uint32>(size), leaf.number, line});
    }

    // For a row whose values are written in place: room for them, and then the row.
    TupleData place_data(const LeafWriter& leaf) {
        return leaf.former.place_data(memory_.reserve(TupleFormer::room_needed));
    }
    void add(const LeafWriter& leaf, const TupleData& data, uint64 line) {
        HeapTupleHeader tuple = leaf.former.add_header(data);
        memory_.commit(leaf.former.largest_header() + data.size);
        rows_.push({tuple, static_cast<uint32>(tuple->t_hoff + data.size), leaf.number, line});
    }

    // The same before the leaf is known: room, of which the start may then be kept.
    char* room() { return memory_.reserve(TupleFormer::room_needed); }
    void keep_room(std::size_t size) { memory_.commit(size); }

    // For what is formed elsewhere. The tuples must last until clear(), and their leaves be open.
    void add_formed(const HeapRow& row) { rows_.push(row); }
    void add_toast_chunk(const HeapRow& chunk) { chunks_.push(chunk); }

    // After an error in add(), drops the TOAST chunks that it had made.
    void forget_unfinished_row() { chunks_.resize(finished_chunks_); }

    bool is_full() const { return memory_.bytes_in_use() >= max_bytes; }

    // An unpartitioned table gets its rows in the order of the chunks. Returns false if the chunk was
    // abandoned while it waited for its turn.
    bool write(uint64 chunk, bool ends_chunk);

    // In the order of the input.
    std::span<const HeapRow> rows() const { return rows_.span(); }
    std::span<const HeapRow> toast_chunks() const { return chunks_.span(); }
    void clear();
    void close();

private:
    static constexpr std::size_t max_bytes = std::size_t{8} * 1024 * 1024;

    std::size_t form_wide_row(LeafWriter& leaf, const Datum* values, bool* nulls, char*& tuple);
    template <class Work>
    void within_decoding_gate(bool has_chunks, Work work);
    bool write_in_order(uint64 chunk, bool ends_chunk);
    void write_by_leaf();
    void write_alone();
    std::span<const HeapRow> group_by_leaf(std::span<const HeapRow> rows, Array<HeapRow>& grouped);

    const Route& route_;
    const SharedHeaps& heaps_;
    ChunkQueue& turns_;
    bool keeps_order_;
    MemoryContext context_ = CurrentMemoryContext;
    AppendContext appending_;
    Toaster toaster_;
    std::span<LeafWriter*> leaves_;

    Arena memory_;
    Array<HeapRow> rows_;
    Array<HeapRow> chunks_; // Of TOAST values.
    std::size_t finished_chunks_ = 0;
    Array<HeapRow> grouped_rows_;
    Array<HeapRow> grouped_chunks_;
    std::span<uint32> leaf_starts_;
};

} // namespace parallel_copy
