#include "process/sequence_server.hpp"

#include "server/internals.hpp"

extern "C" {
#include "commands/sequence.h"
#include "storage/lmgr.h"
}

namespace parallel_copy {

SequenceServer::SequenceServer(const Exchange& exchange, const Crew& crew)
    : exchange_(exchange), crew_(crew), demand_varies_(exchange.plan.sequence_demand_varies()) {}

void SequenceServer::prepare(const Chunk& chunk) {
    ChunkSlot& slot = exchange_.chunks.slot(chunk.number);
    slot.sequence_state = SequenceState::demand_unknown;
    std::size_t uses = exchange_.plan.sequence_uses.size();
    if (uses == 0 || demand_varies_)
        return;

    std::span<int64> demand = exchange_.sequence_values(chunk.number);
    slot.sequence_value_count = chunk.is_header ? 0 : chunk.rows * uses;
    for (std::size_t row = 0; row < slot.sequence_value_count; row += uses)
        std::iota(&demand[row], &demand[row] + uses, 0);
    draw(chunk.number);
}

void SequenceServer::serve_posted() {
    while (demand_varies_ && next_chunk_ < exchange_.chunks.published() &&
           exchange_.chunks.slot(next_chunk_).sequence_state == SequenceState::demand_posted) {
        draw(next_chunk_);
        exchange_.chunks.slot(next_chunk_++).changed.wake_all();
    }
}

// Each entry names a sequence use, and is replaced by its value.
void SequenceServer::draw(uint64 chunk) {
    ChunkSlot& slot = exchange_.chunks.slot(chunk);
    std::span<int64> entries = exchange_.sequence_values(chunk).first(slot.sequence_value_count);
    slot.sequence_value_count = 0;

    auto draw_all = [&] {
        for (int64& entry : entries) {
            const SequenceUse& use = exchange_.plan.sequence_uses[entry];
            entry = nextval_internal(use.sequence, use.needs_privilege);
            slot.sequence_value_count++;
        }
    };
    if (error_ == nullptr && !entries.empty()) {
        // A wait for these locks within nextval() could not be cancelled.
        for (const SequenceUse& use : exchange_.plan.sequence_uses)
            LockRelationOid(use.sequence, RowExclusiveLock);
        MemoryContext outer = MemoryContextSwitchTo(context_);
        in_stage(Stage::sequences, [&] {
            error_ = catch_data_error([&] { outside_parallel_mode(crew_.context(), draw_all); });
        });
        MemoryContextSwitchTo(outer);
    }
    slot.sequence_state = SequenceState::values_ready;
}

} // namespace parallel_copy
