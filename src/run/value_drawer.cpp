#include "run/value_drawer.hpp"

#include "server/bypass/data_errors.hpp"
#include "server/bypass/parallel_guards.hpp"

extern "C" {
#include "commands/sequence.h"
#include "storage/lmgr.h"
#include "utils/timestamp.h"
}

namespace parallel_copy {

ValueDrawer::ValueDrawer(const Exchange& exchange, const Crew& crew)
    : exchange_(exchange), crew_(crew), demand_varies_(exchange.plan.demand_for_draws_varies()),
      calls_(make_span<ExprState*>(exchange.plan.draws.size())), call_context_(CreateStandaloneExprContext()),
      last_time_(GetCurrentTimestamp()) {
    for (std::size_t use = 0; use < calls_.size(); use++)
        calls_[use] = ExecInitExpr(exchange.plan.draws[use].call, nullptr);
}

void ValueDrawer::prepare(const Chunk& chunk) {
    ChunkSlot& slot = exchange_.chunks.slot(chunk.number);
    slot.sequence_state = SequenceState::demand_unknown;
    std::size_t uses = exchange_.plan.draws.size();
    if (uses == 0 || demand_varies_)
        return;

    std::span<int64> demand = exchange_.sequence_values(chunk.number);
    slot.sequence_value_count = chunk.is_header ? 0 : chunk.rows * uses;
    for (std::size_t row = 0; row < slot.sequence_value_count; row += uses)
        std::iota(&demand[row], &demand[row] + uses, 0);
    draw(chunk.number);
}

void ValueDrawer::serve_posted() {
    while (demand_varies_ && next_chunk_ < exchange_.chunks.published() &&
           exchange_.chunks.slot(next_chunk_).sequence_state == SequenceState::demand_posted) {
        draw(next_chunk_);
        exchange_.chunks.slot(next_chunk_++).changed.wake_all();
    }
}

// Stock COPY takes over a microsecond to store and index a row, which keeps its times apart. We give each row
// a microsecond of its own from the immediate past, and wait for the clock if there are too few.
void ValueDrawer::reserve_times(std::span<const int64> entries) {
    int64 count = std::count_if(entries.begin(), entries.end(),
                                [&](int64 use) { return exchange_.plan.draws[use].kind == DrawKind::clock; });
    last_time_ = std::max(last_time_, GetCurrentTimestamp() - count);
    // A clock that was set back is not waited for.
    for (int64 ahead = 0; (ahead = last_time_ + count - GetCurrentTimestamp()) > 0 && ahead <= count;)
        pg_usleep(ahead);
}

void ValueDrawer::draw_value(int64* entry) {
    const Draw& use = exchange_.plan.draws[*entry];
    if (use.kind == DrawKind::sequence) {
        *entry = nextval_internal(use.sequence, use.needs_privilege);
    } else if (use.kind == DrawKind::clock) {
        *entry = exchange_.plan.needs_distinct_times ? ++last_time_ : GetCurrentTimestamp();
    } else if (use.kind == DrawKind::second_half) {
        *entry = second_half_;
    } else {
        bool null = false;
        Datum value = ExecEvalExprSwitchContext(calls_[*entry], call_context_, &null);
        if (null)
            elog(ERROR, "a generator of values returned null");
        std::array<int64, 2> halves{DatumGetInt64(value)};
        if (*entry + 1 < std::ssize(calls_) && (&use + 1)->kind == DrawKind::second_half)
            std::memcpy(halves.data(), DatumGetPointer(value), sizeof(halves));
        *entry = halves[0];
        second_half_ = halves[1];
    }
}

// Each entry names a sequence use, and is replaced by its value.
void ValueDrawer::draw(uint64 chunk) {
    ChunkSlot& slot = exchange_.chunks.slot(chunk);
    std::span<int64> entries = exchange_.sequence_values(chunk).first(slot.sequence_value_count);
    slot.sequence_value_count = 0;

    auto draw_all = [&] {
        for (int64& entry : entries) {
            draw_value(&entry);
            slot.sequence_value_count++;
        }
    };
    if (error_ == nullptr && !entries.empty()) {
        // A wait for these locks within nextval() could not be cancelled.
        for (const Draw& use : exchange_.plan.draws) {
            if (use.kind == DrawKind::sequence)
                LockRelationOid(use.sequence, RowExclusiveLock);
        }
        MemoryContext outer = MemoryContextSwitchTo(context_);
        in_stage(Stage::sequences, [&] {
            if (exchange_.plan.needs_distinct_times)
                reserve_times(entries);
            error_ = catch_data_error([&] { outside_parallel_mode(crew_.context(), draw_all); });
        });
        MemoryContextSwitchTo(outer);
        ResetExprContext(call_context_);
    }
    slot.sequence_state = SequenceState::values_ready;
}

} // namespace parallel_copy
