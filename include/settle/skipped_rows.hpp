// Counts and reports the rows that the server's own ON_ERROR skips, in the order of the input.
#pragma once

#include "exchange/messages.hpp"
#include "model/assignments.hpp"
#include "model/error_position.hpp"
#include "server/versions/common.hpp"

namespace parallel_copy {

class SkippedRows {
public:
    SkippedRows(const InputPlan& plan, Relation target, const CopyFormatOptions& options)
        : columns_(reading_columns(plan, target)), options_(versions::newer_options(options)),
          position_(plan, target) {}

    // Returns false for a row beyond REJECT_LIMIT.
    bool add(const SkippedRow& row, std::string_view value);

    [[noreturn]] void raise_beyond_limit();
    void report_count() const;

private:
    void report_row(const SkippedRow& row, std::string_view value);
    const char* column_name(const SkippedRow& row) const;

    TupleDesc columns_;
    versions::NewerOptions options_;
    MemoryContext context_ = CurrentMemoryContext;
    ErrorPosition position_; // The table alone, until a row is beyond the limit.
    uint64 count_ = 0;
};

} // namespace parallel_copy
