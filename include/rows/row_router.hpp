// Takes a decoded row through the executor: WHERE, partition routing, BEFORE triggers, generated columns and
// constraints.
#pragma once

#include "rows/before_triggers.hpp"
#include "rows/hypertable_router.hpp"
#include "rows/partition_finder.hpp"

namespace parallel_copy {

struct RoutedRow {
    ResultRelInfo* table;
    TupleTableSlot* slot; // In that table's layout.
};

class RowRouter {
public:
    RowRouter(const LoadPlan& plan, const Executor& executor);

    // The row is built in this slot's arrays, after clear(). They have room for the operands too.
    TupleTableSlot* slot() const { return slot_; }

    void clear() const {
        if (!TTS_EMPTY(slot_))
            ExecClearTuple(slot_);
    }

    bool needs_executor_for_all() const { return always_needed_; }
    // If not, the row can go to the target as it is.
    bool needs_executor() const {
        return always_needed_ ||
               std::any_of(required_.begin(), required_.end(), [&](int i) { return slot_->tts_isnull[i]; });
    }

    // These run in this order. The first and the last return false if the row is not to be stored.
    bool passes_where() const;
    ResultRelInfo* find_table(); // Opens all that prepare() needs.
    bool prepare(RoutedRow& row) const;

private:
    void widen_headers() const;
    void generate_columns(const RoutedRow& row, bool is_triggered) const;
    bool stock_has_formed_tuple(const RoutedRow& row) const;

    const LoadPlan& plan_;
    const Executor& executor_;
    TupleTableSlot* slot_;
    ExprState* where_;
    PartitionFinder partitions_;
    HypertableRouter* chunks_; // Null for any other table.
    BeforeTriggers& triggers_;
    bool always_needed_;
    bool mimics_headers_; // On the rows route, the planner has not seen all the code.
    Array<int> required_; // The NOT NULL columns.
};

} // namespace parallel_copy
