// The format's own reader in a leader whose rows workers decode. It does nothing until it is needed. Then it
// catches up by reading the chunk's earlier rows as the worker did, which has no effects and cannot fail. So
// no format needs a way to start in mid-chunk.
#pragma once

#include "rows/deferred_steps.hpp"
#include "rows/input_settings.hpp"

namespace parallel_copy {

class LaggingReader final : Outbox {
public:
    LaggingReader(const ReaderContext& context, MakeReader make_reader);

    // Those that the workers have.
    const InputSettings& settings() const { return settings_; }

    void expect(const Chunk& chunk, const char* data);
    // Returns the reader when it has read so many rows of the chunk. The error position stays.
    RowReader& after(uint32 rows);

    // Call before the other two.
    void resume_after(uint32 rows, bool has_evidence_of_next);
    Decoded read_row(Datum* values, bool* nulls);
    void end();

private:
    void send(Message kind, std::span<const char> head, std::span<const char> tail) override;
    ReaderContext with_own_outbox(const ReaderContext& context);
    void catch_up(uint32 rows);

    Outbox& leader_;
    ErrorPosition& position_;
    bool is_catching_up_ = false;
    bool drops_evidence_ = false;
    bool has_evidence_of_next_ = false;
    RowReader& reader_;
    DeferredSteps steps_;
    InputSettings settings_;
    std::span<Datum> values_;
    std::span<bool> nulls_;
    MemoryContext memory_ = CurrentMemoryContext;
    MemoryContext row_memory_ = make_context("parallel_copy passed row");

    Chunk chunk_;
    const char* data_ = nullptr;
    bool has_begun_ = false;
    uint32 rows_read_ = 0;
    uint64 line_ = 0; // A reader may count on from the error position.
};

} // namespace parallel_copy
