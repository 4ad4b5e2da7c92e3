// Takes the rejected rows in the order of the input: counts them, keeps or reports them, and enforces the
// limit.
#pragma once

#include "format/text/original_bytes.hpp"
#include "model/error_position.hpp"
#include "model/file_tally.hpp"
#include "settle/reject_table.hpp"

namespace parallel_copy {

class RejectLog {
public:
    // "file" is the statement's, if it names one.
    RejectLog(const RejectOptions& options, const InputPlan& plan, Relation target, const char* file);

    // Call before the first row, when the plan is complete. "plain_size" is as the input tells it.
    void begin(FileTally& tally, std::optional<uint64> plain_size);

    // For whoever turns the input into text. Null if rows are not kept.
    OriginalBytes* originals() const { return originals_; }
    // Raises an error for the first row beyond the limit. Uses the current memory context meanwhile.
    void add(const Reject& reject);

    uint64 count() const { return count_; }
    bool has_room_for(uint64 more) const { return !limit_ || count_ + more <= *limit_; }

    // Writes the table, and gives the closing notice.
    void close(uint64 rows_read, uint64 rows_stored);

private:
    [[noreturn]] void raise_beyond_limit() const;
    const char* describe(const Reject& reject) const;
    std::string_view text_of(const Reject& reject);

    const InputPlan& plan_;
    const char* file_;
    std::optional<uint64> limit_;
    std::optional<RejectShare> share_;
    FileTally* tally_ = nullptr;
    RejectTable* table_;
    OriginalBytes* originals_;
    MemoryContext memory_ = CurrentMemoryContext;
    RowFinder* row_finder_ = nullptr;
    uint64 count_ = 0;
    StringInfoData first_few_;
};

} // namespace parallel_copy
