// Which columns an update sets, and whether that would change them.
#pragma once

#include "exchange/messages.hpp"
#include "model/load_plan.hpp"

namespace parallel_copy {

class KeyIndex;

// The leaf's number for each of the target's columns. It is invalid for a dropped one.
std::span<AttrNumber> match_columns(Relation target, Relation leaf);

// Whether both have the same bytes, however they are stored. Values that are only equal, such as 1.0 and
// 1.00, differ.
bool is_same_value(TupleTableSlot* a, TupleTableSlot* b, int column);

// For one loaded row and its leaf.
struct UpdateList {
    std::span<const bool> is_set; // Both are by the target's columns.
    std::span<const AttrNumber> attributes;

    bool change_nothing(TupleTableSlot* existing, TupleTableSlot* proposed) const;
    // Whether it makes no difference from which row the other columns are taken.
    bool spare_only_same_values(TupleTableSlot* existing, TupleTableSlot* proposed) const;
};

class UpdatedColumns {
public:
    UpdatedColumns(const LoadPlan& plan, Relation target);

    // By the target's columns, until the next call. The text is needed if the plan updates_by_row_text().
    std::span<const bool> of_row(uint64 line, std::string_view text);

private:
    const InputPlan& input_;
    KeyIndex* json_keys_; // Null unless the plan updates_by_row_text().
    std::span<bool> may_be_set_;
    Array<FieldPlan> loaded_;
    std::span<bool> is_set_;
    std::optional<std::size_t> file_; // To which is_set_ applies.
};

} // namespace parallel_copy
