// Runs the row program, and forms the tuples of a batch. Rows that this process must not store go to the
// leader.
#pragma once

#include "rows/row_recovery.hpp"
#include "rows/row_texts.hpp"
#include "settle/foreign_keys.hpp"
#include "settle/row_screen.hpp"
#include "store/heap/row_batch.hpp"

namespace parallel_copy {

class BatchFiller {
public:
    // "texts" is null unless the texts of rows are kept.
    BatchFiller(const LoadPlan& plan, const Executor& executor, RowProgram& program, RowBatch& batch,
                RowTextWriter* texts, KeyReporter& keys, const ChunkQueue& chunks, Outbox& leader);

    // Goes on until the batch is full or the chunk ends. Returns false if the chunk is abandoned.
    bool fill(uint64 chunk);
    // Reads a chunk for its demand for draws.
    void rehearse(const Chunk& chunk);
    void close();

    // Null unless rows are settled one by one.
    const RowScreen* screen() const { return screen_; }
    // Of the batch. The caller clears them with it.
    Array<uint64>& doubtful_lines() { return doubtful_lines_; }

private:
    template <bool settles>
    bool add_rows(uint64 chunk);
    bool add_row_directly();
    bool add_draft(const LeafWriter& writer, const TupleTableSlot& row);
    void keep_text();
    void watch_row(const RoutedRow& row) const {
        if (watch_ != nullptr)
            watch_->note_row(row.slot);
    }
    bool passes_screen(const LeafPlan& leaf, const RoutedRow& row);
    LeafWriter* writer_for(ResultRelInfo* table);
    LeafWriter* open_writer(ResultRelInfo* table);
    void send_row(const LeafPlan& leaf, TupleTableSlot* row);

    const LoadPlan& plan_;
    const Executor& executor_;
    RowProgram& program_;
    RowBatch& batch_;
    RowTextWriter* texts_;
    KeyReporter& keys_;
    const ChunkQueue& chunks_;
    Outbox& leader_;
    RowScreen* screen_ = nullptr;
    RowRecovery* recovery_ = nullptr;
    ValueWatch* watch_ = nullptr;
    Array<uint64> doubtful_lines_;
    std::span<TupleDraft::Places> places_; // By leaf.
    MemoryContext memory_ = CurrentMemoryContext;
};

} // namespace parallel_copy
