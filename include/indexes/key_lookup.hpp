// Finds the row that holds a key of a unique B-tree.
#pragma once

#include "indexes/open_index.hpp"

extern "C" {
#include "access/relscan.h"
}

namespace parallel_copy {

class KeyLookup {
public:
    // The index's description must have been through BuildSpeculativeIndexInfo().
    KeyLookup(Relation table, const OpenIndex& index, Snapshot snapshot);
    // Drops its pins.
    void close();

    Relation index() const { return scan_->indexRelation; }
    // Returns null if there is no such row, or the key has a null.
    TupleTableSlot* find(const IndexValues& key);

private:
    MemoryContext context_ = CurrentMemoryContext;
    int count_;
    IndexScanDesc scan_;
    TupleTableSlot* found_;
    std::array<ScanKeyData, INDEX_MAX_KEYS> keys_;
};

// Whether a row holds the entry's key, once all other transactions that insert or delete one have ended.
bool key_is_taken(Relation table, const OpenIndex& index, IndexTuple entry);

} // namespace parallel_copy
