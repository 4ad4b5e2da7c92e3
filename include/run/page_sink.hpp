// The sink of a worker, or of a leader that has none: fills a batch, writes its pages, and indexes its rows.
// For a temporary table, a worker leaves the last two steps to the leader's RowPlacer.
//
// A bad row is reported, not raised. The rows before it are stored, as one of them may be a duplicate.
#pragma once

#include "run/batch_filler.hpp"
#include "run/batch_indexer.hpp"
#include "run/shared_load.hpp"
#include "run/sink.hpp"

namespace parallel_copy {

class PageSink final : public Sink {
public:
    PageSink(SharedLoad& load, const Executor& executor, Outbox& leader, int process);

    void post_demand(const Chunk& chunk) override;
    void load(const Chunk& chunk) override;
    void drain() override;
    void close() override;

private:
    enum class Step : uint8 { reading, writing, indexing };

    void load_rows(const Chunk& chunk);
    bool store_batch(uint64 chunk, bool ends_chunk);
    void report_failure(const Chunk& chunk, ErrorData* error);

    const LoadPlan& plan_;
    const Executor& executor_;
    ChunkQueue& chunks_;
    Outbox& leader_;
    RowProgram program_;
    RowBatch batch_;
    IndexWriter indexes_;
    KeyReporter keys_;
    RowTextWriter* texts_; // Null unless they are kept.
    BatchFiller filler_;
    BatchIndexer indexer_;
    ParcelPacker* packer_; // Null if this process can write the table.

    Step step_ = Step::reading;
    uint64 stored_count_ = 0;
    ErrorData* demand_error_ = nullptr;
};

} // namespace parallel_copy
