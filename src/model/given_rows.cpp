#include "model/given_rows.hpp"

namespace parallel_copy {

void GivenRows::note_reject(GivenRow& row, const Reject& reject) const {
    MemoryContext outer = MemoryContextSwitchTo(memory);
    row.reject = unpack_reject(pack_reject(reject));
    MemoryContextSwitchTo(outer);
}

void GivenRows::note_reject(const Reject& reject) const {
    const std::span<GivenRow> candidates = rows.first(taken);
    const auto row = std::ranges::lower_bound(candidates, reject.line, {}, &GivenRow::line);
    // A row without an error counts as loaded, so a mistake here would lose one.
    if (row == candidates.end() || row->reject)
        elog(ERROR, "line " UINT64_FORMAT " is that of no row which is being retried", reject.line);
    note_reject(*row, reject);
}

} // namespace parallel_copy
