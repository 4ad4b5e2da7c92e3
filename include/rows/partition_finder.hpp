// Finds a row's partition without the executor, where the key is one integer, date or timestamp, and the
// executor has found that partition before.
#pragma once

#include "rows/executor.hpp"

namespace parallel_copy {

class PartitionFinder {
public:
    explicit PartitionFinder(const Executor& executor) : executor_(executor) {}

    ResultRelInfo* find(TupleTableSlot* row) {
        if (column_ >= 0 && !row->tts_isnull[column_]) {
            const int64 key = key_of(row->tts_values[column_]);
            // Input is often in the order of the key.
            if (unlikely(key < last_->low || key > last_->high))
                last_ = &range_of(key);
            if (likely(key >= last_->low && key <= last_->high && *last_->table != nullptr))
                return *last_->table;
        }
        return ask_executor(row);
    }

private:
    // The ranges of one partition share its entry.
    struct Range {
        int64 low;
        int64 high;
        ResultRelInfo** table;
    };

    int64 key_of(Datum value) const { return static_cast<int64>(value << unused_bits_) >> unused_bits_; }
    // Or one beside it.
    const Range& range_of(int64 key) const;
    ResultRelInfo* ask_executor(TupleTableSlot* row);
    void learn_bounds();

    const Executor& executor_;
    bool has_looked_ = false;
    int column_ = -1;
    int unused_bits_ = 0;
    Array<Range> ranges_; // In order. They leave out the default partition, and those that have partitions.
    const Range* last_ = nullptr;
    MemoryContext memory_ = CurrentMemoryContext;
};

} // namespace parallel_copy
