// The leader's half of loading a temporary table, whose buffers no worker can reach. Workers send their
// batches in parcels, and the leader writes the pages and makes the index entries while they go on.
#pragma once

#include "run/batch_indexer.hpp"
#include "run/shared_load.hpp"

namespace parallel_copy {

// For a worker, in place of writing and indexing the batch.
void send_batch(const RowBatch& batch, std::span<const uint64> doubtful_lines, ParcelPacker& packer);

class RowPlacer final : public ParcelTaker {
public:
    RowPlacer(SharedLoad& load, const Executor& executor, Outbox& inbox);

    void take(const ParcelLabel& label) override;
    // Ends a round: writes out the keys that the merge will read.
    void drain() { indexes_.drain(chunks_.has_failed()); }
    void close();

private:
    void unpack(std::span<char> parcel);
    LeafWriter& writer_for(uint32 leaf);
    void index_batch(uint64 chunk);

    const LoadPlan& plan_;
    ChunkQueue& chunks_;
    const Parcels& parcels_;
    Outbox& inbox_;
    ErrorPosition position_;
    RowBatch batch_;
    IndexWriter indexes_;
    KeyReporter keys_;
    RowScreen* screen_; // Null unless rows are settled one by one.
    BatchIndexer indexer_;
    std::span<LeafWriter*> writers_; // By leaf.
    Array<uint64> doubtful_lines_;
    Array<Oid> toast_ids_; // By provisional id.
    bool has_failed_ = false;
};

} // namespace parallel_copy
