// Looks at a prepared row's index keys, in the process that loads it, when rows are settled one by one.
#pragma once

#include "rows/row_router.hpp"
#include "settle/key_vetter.hpp"
#include "store/index/key_lookup.hpp"

namespace parallel_copy {

class RowScreen {
public:
    // A doubtful row is one that an index may refuse. It is stored only to hold its unique keys, which makes
    // suspects of later rows with the same, and is then a suspect itself.
    enum class Destination : uint8 { store, store_doubtful, skip, leader };

    RowScreen(const LoadPlan& plan, EState* estate);

    // Call before a leaf's first row.
    void open_leaf(const LeafPlan& leaf);
    Destination destination_of(const LeafPlan& leaf, const RoutedRow& row);
    bool takes_doubtful_row(const IndexPlan& index, TupleTableSlot* row) const;

    // Drops the pins of the last look-up.
    void pause();
    void close();

private:
    struct Leaf {
        KeyVetter vetter;
        std::optional<OpenIndex> probed;
        bool has_unique_index;
    };

    TupleTableSlot* find_existing(const OpenIndex& index, const RoutedRow& row);

    const LoadPlan& plan_;
    EState* estate_;
    MemoryContext context_ = CurrentMemoryContext;
    std::span<Leaf*> leaves_;
    std::optional<KeyLookup> lookup_;
};

} // namespace parallel_copy
