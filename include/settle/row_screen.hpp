// Looks at a prepared row's index keys, in the process that loads it, when rows are settled one by one.
#pragma once

#include "rows/row_router.hpp"
#include "settle/key_vetter.hpp"
#include "settle/updated_columns.hpp"
#include "store/index/key_lookup.hpp"

namespace parallel_copy {

class RowScreen {
public:
    // A doubtful row is one that an index may refuse. It is stored only to hold its unique keys, which makes
    // suspects of later rows with the same, and is then a suspect itself.
    enum class Destination : uint8 { store, store_doubtful, skip, leader };

    RowScreen(const LoadPlan& plan, const Executor& executor);

    // Call before a leaf's first row.
    void open_leaf(const LeafPlan& leaf, Relation table);
    Destination destination_of(const LeafPlan& leaf, const RoutedRow& row);
    // Call next for a row that goes to the leader. Tells "message" of the row that it would update.
    void compare(TupleTableSlot* row, std::string_view text, LeaderRow& message);
    bool takes_doubtful_row(const IndexPlan& index, TupleTableSlot* row) const;

    // Drops the pins of the last look-up.
    void pause();
    void close();

private:
    struct Leaf {
        KeyVetter vetter;
        std::optional<OpenIndex> probed;
        bool has_unique_index;
        std::span<const AttrNumber> attributes = {};
    };

    TupleTableSlot* find_existing(const OpenIndex& index, const RoutedRow& row);

    const LoadPlan& plan_;
    Relation target_;
    EState* estate_;
    UpdatedColumns* updated_; // Null unless rows are updated.
    MemoryContext context_ = CurrentMemoryContext;
    std::span<Leaf*> leaves_;
    std::optional<KeyLookup> lookup_;
    TupleTableSlot* existing_ = nullptr; // For the last row.
};

} // namespace parallel_copy
