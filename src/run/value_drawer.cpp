#include "run/value_drawer.hpp"

#include "server/bypass/data_errors.hpp"
#include "server/bypass/parallel_guards.hpp"

extern "C" {
#include "commands/sequence.h"
#include "storage/lmgr.h"
#include "utils/timestamp.h"
}

namespace parallel_copy {

ValueDrawer::ValueDrawer(const LoadPlan& plan, ChunkQueue& chunks, DrawnValues& values, const Crew& crew)
    : route_(plan.route), chunks_(chunks), values_(values), crew_(crew),
      demand_varies_(plan.demand_for_draws_varies()), calls_(make_span<ExprState*>(route_.draws.size())),
      blocks_(make_span<std::optional<SequenceBlock>>(calls_.size())),
      call_context_(CreateStandaloneExprContext()), last_time_(GetCurrentTimestamp()) {
    for (std::size_t use = 0; use < calls_.size(); use++)
        calls_[use] = ExecInitExpr(route_.draws[use].call, nullptr);
}

void ValueDrawer::prepare(const Chunk& chunk) {
    values_.set(chunk.number, DrawnValues::State::demand_unknown, 0);
    std::size_t draws = route_.draws.size();
    if (draws == 0 || demand_varies_)
        return;

    std::span<int64> demand = values_.room(chunk.number).first(chunk.is_header ? 0 : chunk.rows * draws);
    for (std::size_t row = 0; row < demand.size(); row += draws)
        std::iota(&demand[row], &demand[row] + draws, 0);
    draw(chunk.number, demand);
}

void ValueDrawer::serve_posted() {
    while (demand_varies_ && next_chunk_ < chunks_.published() &&
           values_.state(next_chunk_) == DrawnValues::State::demand_posted) {
        draw(next_chunk_, values_.entries(next_chunk_));
        chunks_.wake(next_chunk_++);
    }
}

// Stock COPY takes over a microsecond to store and index a row, which keeps its times apart. We give each row
// a microsecond of its own from the immediate past, and wait for the clock if there are too few.
void ValueDrawer::reserve_times(std::span<const int64> entries) {
    int64 count = std::count_if(entries.begin(), entries.end(),
                                [&](int64 use) { return route_.draws[use].kind == DrawKind::clock; });
    last_time_ = std::max(last_time_, GetCurrentTimestamp() - count);
    // A clock that was set back is not waited for.
    for (int64 ahead = 0; (ahead = last_time_ + count - GetCurrentTimestamp()) > 0 && ahead <= count;)
        pg_usleep(ahead);
}

int64 ValueDrawer::next_in_sequence(const int64* entry, const int64* end) {
    constexpr int64 least_block = 8;
    std::optional<SequenceBlock>& block = blocks_[*entry];
    if (block && block->left > 0)
        return block->take();

    const Draw& use = route_.draws[*entry];
    const int64 value = nextval_internal(use.sequence, use.needs_privilege);
    if (!block) {
        // Columns that share a sequence take its values in turns.
        const bool is_shared = std::ranges::count(route_.draws, use.sequence, &Draw::sequence) > 1;
        const int64 between = std::count(entry, end, *entry) - 2;
        block = between >= least_block && !is_shared ? reserve_sequence_block(use.sequence, between)
                                                     : SequenceBlock{};
    }
    return value;
}

void ValueDrawer::draw_value(int64* entry, const int64* end) {
    const Draw& use = route_.draws[*entry];
    if (use.kind == DrawKind::sequence) {
        *entry = next_in_sequence(entry, end);
    } else if (use.kind == DrawKind::clock) {
        *entry = route_.needs_distinct_times ? ++last_time_ : GetCurrentTimestamp();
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

// Each entry names a draw, and is replaced by its value.
void ValueDrawer::draw(uint64 chunk, std::span<int64> entries) {
    volatile std::size_t count = 0;
    auto draw_all = [&] {
        std::ranges::fill(blocks_, std::nullopt);
        for (int64& entry : entries) {
            draw_value(&entry, entries.data() + entries.size());
            count = count + 1;
        }
    };
    if (error_ == nullptr && !entries.empty()) {
        // A wait for these locks within nextval() could not be cancelled.
        for (const Draw& use : route_.draws) {
            if (use.kind == DrawKind::sequence)
                LockRelationOid(use.sequence, RowExclusiveLock);
        }
        MemoryContext outer = MemoryContextSwitchTo(context_);
        in_stage(Stage::sequences, [&] {
            if (route_.needs_distinct_times)
                reserve_times(entries);
            error_ = catch_data_error([&] { outside_parallel_mode(crew_.context(), draw_all); });
        });
        MemoryContextSwitchTo(outer);
        ResetExprContext(call_context_);
    }
    values_.set(chunk, DrawnValues::State::ready, count);
}

} // namespace parallel_copy
