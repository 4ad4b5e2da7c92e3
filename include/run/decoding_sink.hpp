// The sink of a worker whose leader must run the row program itself. It decodes a chunk's rows up to the
// first that raises anything, and leaves the rest to the leader. It keeps no table open.
#pragma once

#include "rows/chunk_converter.hpp"
#include "rows/decoded_row.hpp"
#include "rows/deferred_steps.hpp"
#include "run/shared_load.hpp"
#include "run/sink.hpp"

namespace parallel_copy {

class DecodingSink final : public Sink, Outbox {
public:
    DecodingSink(SharedLoad& load, Relation target, Outbox& leader, int worker);

    void load(const Chunk& chunk) override;
    void drain() override { leader_.send(Message::drained); }
    void close() override {}
    // The leader will raise it again.
    void note_notice() { saw_notice_ = true; }

private:
    // The reader's messages travel with the rows, to keep their order.
    void send(Message kind, std::span<const char> head, std::span<const char> tail) override;
    void decode_rows(Chunk chunk);

    const ChunkQueue& chunks_;
    Outbox& leader_;
    ParcelPacker packer_;
    ColumnDefaults defaults_;
    ErrorPosition position_;
    ReaderContext context_;
    RowReader& reader_;
    DeferredSteps steps_;
    DecodedLayout layout_;
    ChunkConverter converter_;
    std::span<Datum> values_;
    std::span<bool> nulls_;
    RelayRecord::Kind ending_ = RelayRecord::Kind::chunk_declined; // Of the chunk, if it stopped now.
    bool saw_notice_ = false;
    MemoryContext row_memory_ = make_context("parallel_copy decoded row");
};

} // namespace parallel_copy
