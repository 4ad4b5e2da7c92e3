// What INSERT ... ON CONFLICT does with the row that is in the way.
#pragma once

#include "settle/single_row_table.hpp"

namespace parallel_copy {

// A transaction that keeps one snapshot must not act on a row that it cannot see.
void check_conflict_is_visible(SingleRowTable& table, ItemPointerData existing);

// Locks the row, and puts it in the table's slot. Returns false if it has changed meanwhile.
bool lock_conflicting_row(SingleRowTable& table, EState* estate, ItemPointerData existing);

// Sets the listed columns of the locked row to those of "proposed". Returns nothing if a trigger says no.
std::optional<RowChange> update_locked_row(SingleRowTable& table, const Executor& executor,
                                           TupleTableSlot* proposed, std::span<const FieldPlan> fields);

} // namespace parallel_copy
