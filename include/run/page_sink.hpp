// Loads chunks: the work of a worker, or of a leader that has none.
#pragma once

#include "rows/row_texts.hpp"
#include "run/row_recovery.hpp"
#include "settle/foreign_keys.hpp"
#include "settle/row_screen.hpp"
#include "store/heap/row_batch.hpp"
#include "store/index/index_writer.hpp"

namespace parallel_copy {

class PageSink {
public:
    PageSink(Exchange& exchange, const Executor& executor, Outbox& leader, int process);

    // Needed before load() if the plan's sequence demand varies.
    void post_sequence_demand(const Chunk& chunk);

    // A bad row is reported, not raised. The rows before it are stored, as one of them may be a duplicate.
    void load(const Chunk& chunk);

    // Writes out the index entries that are still in memory.
    void drain();
    void close();

private:
    void load_rows(const Chunk& chunk);
    bool fill_batch(uint64 chunk);
    template <bool settles>
    bool add_rows(uint64 chunk);
    bool add_row_directly();
    bool screen(const LeafPlan& leaf, const RoutedRow& row);
    LeafWriter* writer_for(ResultRelInfo* table);
    LeafWriter* open_writer(ResultRelInfo* table);
    void send_row(const LeafPlan& leaf, TupleTableSlot* row);

    bool store_batch(uint64 chunk, bool ends_chunk);
    void report_stored_rows();
    void index_stored_rows();
    void index_row(const HeapRow& row);
    void index_doubtful_row(const HeapRow& row, Relation table, TupleTableSlot* slot);
    void report_failure(const Chunk& chunk, ErrorData* error);

    Exchange& exchange_;
    const Executor& executor_;
    Outbox& leader_;
    RowBatch batch_;
    IndexWriter indexes_;
    KeyReporter keys_;
    bool keeps_row_texts_;
    RowTextWriter row_texts_;
    std::span<TupleTableSlot*> stored_row_slots_;
    Array<StoredRows> stored_rows_;

    enum class Step : uint8 { reading, writing, indexing };
    Step step_ = Step::reading;
    uint64 stored_count_ = 0;
    ErrorData* demand_error_ = nullptr;
    bool reports_stored_rows_;
    ChunkReader reader_;
    // If rows are settled one by one.
    RowScreen* screen_ = nullptr;
    RowRecovery* recovery_ = nullptr;
    Array<uint64> doubtful_lines_; // Of the batch.
};

} // namespace parallel_copy
