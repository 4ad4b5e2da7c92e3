// Gathers one process's entries for all B-trees, and writes them out as sorted runs.
#pragma once

#include "rows/tuple_former.hpp"
#include "store/index/open_index.hpp"
#include "store/index/runs.hpp"

namespace parallel_copy {

// The entries for one index.
struct KeyList {
    KeyList(Relation index, uint32 plan_number)
        : number(plan_number), order(index), layout(RelationGetDescr(index)) {}

    uint32 number;
    KeyOrder order;
    DataLayout layout;
    Array<SortKey> keys;
};

class KeySorter {
public:
    KeySorter(const SharedKeys& shared, int process);

    KeyList* add_index(Relation index, uint32 number);

    // Returns false, and keeps nothing, for a key that is too large for a B-tree.
    bool add(KeyList& list, Relation index, IndexValues& key, ItemPointer row, uint64 line);

    // With the room that growing and sorting the lists takes.
    std::size_t bytes_in_use() const { return memory_.bytes_in_use() + key_count_ * sizeof(SortKey) * 3; }
    void spill();
    void close();

private:
    const SharedKeys& shared_;
    std::size_t max_tuple_size_;
    RunWriter runs_;
    Array<KeyList*> lists_;
    Arena memory_;
    std::size_t key_count_ = 0;
    Array<SortKey> scratch_;
    MemoryContext comparison_memory_;
};

} // namespace parallel_copy
