// Looks at a prepared row's index keys, in the process that loads it, when rows are settled one by one.
#pragma once

#include "indexes/open_index.hpp"
#include "rows/row_router.hpp"

namespace parallel_copy {

class RowScreen {
public:
    enum class Route : uint8 { store, skip, leader };

    RowScreen(const LoadPlan& plan, EState* estate);

    // Call before a leaf's first row.
    void open_leaf(const LeafPlan& leaf);
    // Raises the errors that the row's keys would raise once it is stored, when it is too late to reject it.
    void vet_keys(const LeafPlan& leaf, TupleTableSlot* row) const;
    Route route(const LeafPlan& leaf, const RoutedRow& row);

    // Drops the pins of the last look-up.
    void pause();
    void close();

private:
    struct Index {
        OpenIndex open;
        bool is_computed;
        bool may_be_too_large;
    };

    void vet_size(const Index& index, IndexValues& key) const;
    bool find_existing(const OpenIndex& index, const RoutedRow& row);

    const LoadPlan& plan_;
    EState* estate_;
    MemoryContext context_ = CurrentMemoryContext;
    std::size_t max_btree_item_;
    std::span<Index*> indexes_; // Those that need a look.
    IndexScanDesc scan_ = nullptr;
    TupleTableSlot* found_ = nullptr;
    std::array<ScanKeyData, INDEX_MAX_KEYS> scan_keys_{};
};

} // namespace parallel_copy
