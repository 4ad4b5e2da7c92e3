// Makes the draws of each chunk, in the leader and in the order of the input. A chunk's first and last value
// of a sequence come from the server's nextval(), so rights and currval() are as usual. So do all of one that
// caches or cycles.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "exchange/crew.hpp"
#include "model/load_plan.hpp"
#include "rows/drawn_values.hpp"
#include "server/bypass/sequence_block.hpp"

extern "C" {
#include "datatype/timestamp.h"
}

namespace parallel_copy {

class ValueDrawer {
public:
    ValueDrawer(const LoadPlan& plan, ChunkQueue& chunks, DrawnValues& values, const Crew& crew);

    bool demand_varies() const { return demand_varies_; }
    // Call before publishing. Unless the demand varies, this draws the chunk's values.
    void prepare(const Chunk& chunk);
    // Draws for the chunks whose demand has become known.
    void serve_posted();

    // Once a sequence has failed, rows get no more values. The first of them takes the error.
    ErrorData* error() const { return error_; }

private:
    void draw(uint64 chunk, std::span<int64> entries);
    void draw_value(int64* entry, const int64* end);
    int64 next_in_sequence(const int64* entry, const int64* end);
    void reserve_times(std::span<const int64> entries);

    const Route& route_;
    ChunkQueue& chunks_;
    DrawnValues& values_;
    const Crew& crew_;
    bool demand_varies_;
    std::span<ExprState*> calls_;                    // By use.
    std::span<std::optional<SequenceBlock>> blocks_; // By use, once the chunk has had a value.
    ExprContext* call_context_;
    int64 second_half_ = 0;
    TimestampTz last_time_;
    uint64 next_chunk_ = 0;
    ErrorData* error_ = nullptr;
    MemoryContext context_ = CurrentMemoryContext;
};

} // namespace parallel_copy
