// Maps the fields of each file to columns by their names, and tells the user what is left over.
#pragma once

#include "model/input_plan.hpp"
#include "pure/sniff/columns.hpp"

namespace parallel_copy {

// How a format's errors speak of its names.
struct NameWording {
    const char* whole; // What holds the names.
    const char* name;
    // Hints for a name that is no column.
    const char* if_misnamed;
    const char* if_only_name = nullptr;
};

class NameMatcher {
public:
    // The plan's fields are the columns that may be named.
    NameMatcher(Relation target, const InputPlan& plan, const NameWording& wording);

    // For one file. Raises an error about a name that cannot be loaded or left out.
    Array<FieldPlan> fields_for(std::span<const std::string_view> names);
    void assign(std::size_t file, std::span<const FieldPlan> fields);
    // When each file has its fields. Puts them in the plan, and gives the notices.
    void complete(InputPlan& plan) const;

private:
    std::span<const Operand*> match_operands(std::span<const std::string_view> names) const;
    Columns unnamed_columns(std::span<const bool> is_named) const;
    [[noreturn]] void raise_unknown(std::string_view name, std::size_t name_count,
                                    std::span<const bool> is_named) const;

    Relation target_;
    const InputPlan& plan_;
    const NameWording& wording_;
    Columns columns_; // Those that may be named, and then the assigned ones.
    Array<FieldPlan> fields_;
    std::span<PlanRange> layouts_; // For each file.
    Array<PlanRange> distinct_layouts_;
    Array<char> dropped_;
    Array<char> left_out_;
    Array<char> absent_operands_;
    bool has_trailing_fields_ = false;
};

} // namespace parallel_copy
