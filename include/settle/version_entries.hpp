// Gathers the B-tree entries for new versions of rows, to sort them and insert them by the page.
//
// Other transactions do not miss them: they cannot see the new version, and one that wants its key waits for
// us at the old version's entry. Our own look-ups would, so flush_key() must come before those.
#pragma once

#include "settle/single_row_table.hpp"
#include "store/index/key_order.hpp"

namespace parallel_copy {

class VersionEntries {
public:
    explicit VersionEntries(const Route& route) : leaves_(make_span<Leaf*>(route.leaves.size())) {}

    // As index_new_version(). The update must not be in a subtransaction of its own, whose abort would leave
    // entries for a place that other rows may take.
    List* add(uint32 leaf, SingleRowTable& table, EState* estate, TupleTableSlot* row);

    // Completes the leaf's unique index.
    void flush_key(uint32 leaf);
    void flush();

private:
    struct Index {
        Relation table;
        Relation index;
        KeyOrder order;
        Array<SortKey> keys;
    };

    struct Leaf {
        std::span<Index*> indexes; // As the executor has them. Null for one that gets its entries at once.
        Index* key;
    };

    Leaf& open(uint32 leaf, const SingleRowTable& table);
    bool gather(Index& index, IndexValues& key, ItemPointerData row);
    void flush(Index& index);

    MemoryContext context_ = CurrentMemoryContext;
    MemoryContext flush_memory_ = make_context("parallel_copy version entries");
    std::span<Leaf*> leaves_;
    Array<Index*> indexes_;
    Arena tuples_;
    std::size_t count_ = 0;
};

} // namespace parallel_copy
