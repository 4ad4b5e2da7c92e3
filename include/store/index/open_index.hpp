// An index that is open for insertion.
#pragma once

#include "server/memory.hpp"

extern "C" {
#include "access/genam.h"
}

namespace parallel_copy {

struct IndexValues {
    std::array<Datum, INDEX_MAX_KEYS> values;
    std::array<bool, INDEX_MAX_KEYS> nulls;
};

struct OpenIndex {
    explicit OpenIndex(Oid id);
    // For one that the executor has open, and will close.
    OpenIndex(Relation index, IndexInfo* description) : relation(index), info(description) {}
    void close() const;

    // Returns false if the row is outside a partial index.
    bool compute_key(TupleTableSlot* row, EState* estate, IndexValues& key) const;
    // The same, but values stay toasted as they are in the row.
    bool evaluate(TupleTableSlot* row, EState* estate, IndexValues& key) const;
    void insert(IndexValues& key, ItemPointer row, Relation table, IndexUniqueCheck check) const;

    Relation relation;
    IndexInfo* info;
};

} // namespace parallel_copy
