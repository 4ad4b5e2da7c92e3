// Keeps the cost of an update from growing with the number of earlier updates of its row.
//
// No version of a row can be pruned before our transaction ends, and the server passes them all whenever it
// looks for the key: to find the conflict, and again to check the new version's entry.
#pragma once

#include "settle/single_row_table.hpp"

extern "C" {
#include "utils/hsearch.h"
}

namespace parallel_copy {

// For the unique keys of rows that have been updated more than once, the last version to hold each.
class HotRows {
public:
    // Returns false unless it knows a row of our transaction that conflicts with the proposed one in the
    // index, or in the first arbiter if that is invalid.
    bool find(SingleRowTable& table, Oid index, TupleTableSlot* proposed, ItemPointer existing) const;
    // Whether the row's key is known to be free, since a version of ours has given it up. Other transactions
    // still wait at that version's entry.
    bool has_freed_key(SingleRowTable& table, const OpenIndex& index, TupleTableSlot* row) const;

    // Call for each version that is written and stays. It uses the table's slot.
    void note(SingleRowTable& table, ItemPointerData version, bool is_hot);
    // Call if rows have been written without a note, and if some may be at any time.
    void forget();
    void expect_unnoted_writes() { hears_of_all_ = false; }

private:
    struct Entry {
        uint32 hash; // Of the index and the key.
        Oid table;
        ItemPointerData version;
    };

    bool fetch_last_holder(const SingleRowTable& table, const OpenIndex& index, TupleTableSlot* row,
                           TupleTableSlot* holder) const;
    void make_room();

    MemoryContext context_ = CurrentMemoryContext;
    HTAB* entries_ = nullptr;
    bool hears_of_all_ = true;
};

// Whether an update by our transaction wrote this version.
bool is_own_update(TupleTableSlot* row);

// Makes the index entries for a new version of the row in the table's slot, and returns the indexes to
// recheck. A key that stays the same needs no check, since the old version has kept others from it.
List* index_new_version(SingleRowTable& table, EState* estate, TupleTableSlot* row,
                        const HotRows* hot_rows = nullptr);
// The same for one index, with all its checks.
List* index_by_executor(const SingleRowTable& table, OpenIndex index, EState* estate, TupleTableSlot* row);

} // namespace parallel_copy
