// What the leader does for single rows after each round: it rechecks suspected duplicates, fills its own
// indexes, and sends rows to foreign partitions. All goes in the order of the input, so that the first error
// is the earliest.
#pragma once

#include "finish/trigger_queue.hpp"
#include "indexes/open_index.hpp"
#include "rows/row_inserter.hpp"

extern "C" {
#include "utils/tuplesort.h"
}

namespace parallel_copy {

class LeaderPass {
public:
    LeaderPass(const Exchange& exchange, const Executor& executor, StoredRowReader& reader,
               TriggerQueue& triggers, ErrorPosition& position);

    // These two in the order of the input, and the last in any.
    void add_rows(const StoredRows& rows) { rows_.append(rows); }
    void add_foreign_row(std::span<const char> message) { foreign_rows_.append(message); }
    void add_suspect(const Suspect& suspect);

    // Deals with the rows before "end_line". Returns how many went to foreign partitions.
    uint64 run(uint64 end_line);

private:
    void next_suspect();
    void next_foreign_row();
    void index_row(const RowAddress& address);
    void insert_entry(OpenIndex& index, const RoutedRow& row, uint64 line);
    void recheck(const OpenIndex& index, const RoutedRow& row, uint64 line);
    void insert_foreign_row();
    OpenIndex& index(uint32 number);

    const LoadPlan& plan_;
    const Executor& executor_;
    StoredRowReader& reader_;
    TriggerQueue& triggers_;
    ErrorPosition& position_;
    MemoryContext context_ = CurrentMemoryContext;
    RowRouter router_;
    RowInserter inserter_;

    RowLog rows_;
    ByteLog foreign_rows_;
    Tuplesortstate* suspects_ = nullptr;
    Suspect suspect_{};
    ForeignRow foreign_row_{};
    std::span<OpenIndex*> indexes_;
};

} // namespace parallel_copy
