// Counts how often each conflict key has come. It may take two keys for one, but never one for two.
#pragma once

#include "server/hash_table.hpp"
#include "server/memory.hpp"

namespace parallel_copy {

class KeyOccurrences {
public:
    KeyOccurrences(std::span<const Oid> arbiters, Relation target);

    // Notes the row, and returns how many before it may have had its key.
    uint64 count_earlier(const TupleTableSlot& row);
    void clear();

private:
    struct Column {
        AttrNumber attribute;
        Oid collation;
        FmgrInfo* hash;
    };

    struct Entry {
        uint64 key;
        uint64 count;
    };

    Array<Column> columns_; // Those whose hashes are sure to agree with the indexes.
    bool nulls_are_distinct_ = true;
    MemoryContext memory_ = make_context("parallel_copy keys");
    HashTable<Entry>* entries_ = nullptr;
};

} // namespace parallel_copy
