// What INSERT ... ON CONFLICT does with the row that is in the way.
#pragma once

#include "settle/hot_rows.hpp"
#include "settle/updated_columns.hpp"
#include "settle/version_entries.hpp"

namespace parallel_copy {

// Puts it in the table's slot.
void fetch_conflicting_row(SingleRowTable& table, ItemPointerData existing);

// A transaction that keeps one snapshot must not act on a row that it cannot see.
void check_conflict_is_visible(SingleRowTable& table, ItemPointerData existing);

// Locks the row, and puts it in the table's slot. Returns false if it has changed meanwhile.
bool lock_conflicting_row(SingleRowTable& table, EState* estate, ItemPointerData existing);

// Updates the locked row with values of "proposed". Returns nothing if a trigger says no.
std::optional<RowChange> update_locked_row(SingleRowTable& table, const Executor& executor,
                                           TupleTableSlot* proposed, const UpdateList& assignments,
                                           const HotRows& hot_rows);

// The same for the row that a worker has found, in a table without BEFORE UPDATE triggers. The update is its
// only lock. Returns nothing if another transaction has changed the row.
std::optional<RowChange> update_found_row(SingleRowTable& table, const Executor& executor,
                                          const LeaderRow& found, const UpdateList& assignments,
                                          VersionEntries& entries);

} // namespace parallel_copy
