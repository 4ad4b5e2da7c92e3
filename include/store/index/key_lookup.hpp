// Finds the row that holds a key of a unique B-tree.
#pragma once

#include "store/index/open_index.hpp"

extern "C" {
#include "access/relscan.h"
}

struct BTScanInsertData;

namespace parallel_copy {

class KeyLookup {
public:
    // The index's description must have been through BuildSpeculativeIndexInfo().
    KeyLookup(Relation table, const OpenIndex& index, Snapshot snapshot);
    // Drops its pins.
    void close();

    Relation index() const { return scan_->indexRelation; }
    // Returns null if there is no such row, or the key has a null that makes it distinct.
    TupleTableSlot* find(const IndexValues& key);

private:
    bool find_nearby(const IndexValues& key);
    void note_place();

    MemoryContext context_ = CurrentMemoryContext;
    int count_;
    IndexScanDesc scan_;
    TupleTableSlot* found_;
    std::array<ScanKeyData, INDEX_MAX_KEYS> keys_;

    // Where the last key was. Keys that come in the order of the index need no descent.
    BlockNumber leaf_ = InvalidBlockNumber;
    OffsetNumber place_ = InvalidOffsetNumber;
    int misses_allowed_ = 0; // Before the keys count as unordered.
    Buffer pinned_leaf_ = InvalidBuffer;
    BTScanInsertData* search_ = nullptr;
};

// Who has a key at this moment.
struct KeyHolder {
    ItemPointerData row;  // Invalid if the key is free.
    TransactionId writer; // Another transaction that is inserting or deleting the row, if any.
    uint32 speculative_token;

    bool exists() const { return ItemPointerIsValid(&row); }
    bool is_in_doubt() const { return TransactionIdIsValid(writer); }
};

KeyHolder find_holder(Relation table, const OpenIndex& index, const IndexValues& key);
KeyHolder find_holder(Relation table, const OpenIndex& index, IndexTuple entry);

// Whether a row holds the entry's key, once all other transactions that insert or delete one have ended.
bool key_is_taken(Relation table, const OpenIndex& index, IndexTuple entry);

} // namespace parallel_copy
