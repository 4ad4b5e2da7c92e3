// The sink of a worker whose leader must run the row program itself. It decodes a chunk's rows up to the
// first that raises anything, and leaves the rest to the leader. It keeps no table open.
#pragma once

#include "rows/decoded_row.hpp"
#include "rows/row_reader.hpp"
#include "run/shared_load.hpp"
#include "run/sink.hpp"

namespace parallel_copy {

class DecodingSink final : public Sink {
public:
    DecodingSink(SharedLoad& load, Relation target, Outbox& leader, int worker);

    void load(const Chunk& chunk) override;
    void drain() override { leader_.send(Message::drained); }
    void close() override {}
    // The leader will raise it again.
    void note_notice() { saw_notice_ = true; }

private:
    void decode_rows(const Chunk& chunk);

    const InputPlan& input_;
    const ChunkQueue& chunks_;
    Outbox& leader_;
    ParcelPacker packer_;
    DecodedLayout layout_;
    ColumnDefaults no_defaults_;
    ErrorPosition position_;
    RowReader& reader_;
    std::span<Datum> values_;
    std::span<bool> nulls_;
    bool saw_notice_ = false;
    MemoryContext row_memory_ = make_context("parallel_copy decoded row");
};

} // namespace parallel_copy
