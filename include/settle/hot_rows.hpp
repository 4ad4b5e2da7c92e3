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

// The latest versions of rows that have been updated more than once. They are only hints.
class HotRows {
public:
    // Returns false unless it knows a row of our transaction that conflicts with the proposed one.
    bool find(SingleRowTable& table, TupleTableSlot* proposed, ItemPointer existing) const;
    // Call after an update, while the table's slot has the old version.
    void note_update(const SingleRowTable& table, TupleTableSlot* proposed, ItemPointerData version);

private:
    struct Entry {
        uint32 hash; // Of the index and the key.
        Oid table;
        ItemPointerData version;
    };

    MemoryContext context_ = CurrentMemoryContext;
    HTAB* entries_ = nullptr;
};

// Whether an update by our transaction wrote this version.
bool is_own_update(TupleTableSlot* row);

// Makes the index entries for a new version of the row in the table's slot, and returns the indexes to
// recheck. A key that stays the same needs no check, since the old version has kept others from it.
List* index_new_version(SingleRowTable& table, EState* estate, TupleTableSlot* row);

} // namespace parallel_copy
