// Lets the leader read back rows that were stored.
#pragma once

#include "rows/row_router.hpp"
#include "settle/record_log.hpp"

namespace parallel_copy {

class StoredRowReader {
public:
    StoredRowReader(const LoadPlan& plan, const Executor& executor)
        : plan_(plan), executor_(executor), leaves_(make_span<RoutedRow>(plan.route.leaves.size())) {}

    ResultRelInfo* table(uint32 leaf);
    RoutedRow fetch(const RowAddress& address);
    // Drops the pin on the last row's page.
    void release();

private:
    const LoadPlan& plan_;
    const Executor& executor_;
    std::span<RoutedRow> leaves_;
    TupleTableSlot* current_ = nullptr;
};

} // namespace parallel_copy
