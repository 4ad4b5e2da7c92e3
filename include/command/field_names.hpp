// Where the names of fields come from, for the options "set" and "fields".
#pragma once

#include "command/request.hpp"

namespace parallel_copy {

class FieldNames {
public:
    FieldNames(Relation target, bool has_column_list, const Assignments& assignments)
        : target_(target), has_column_list_(has_column_list), assignments_(assignments) {}

    // Each of these takes a plan whose fields are the listed columns.

    // Has the header name the fields, if expressions need names that nothing else gives. Call it once, when
    // the format is known, and before any dialect is chosen.
    void choose_header_use(const InputPlan& plan, Request& request) const;
    // Gives the plan the assignments, and fields that go by position. Those that go by name are still to be
    // mapped, among the columns that are left.
    void apply(const Request& request, InputPlan& plan) const;
    // The same where the input is not known yet, and is taken to have every field.
    void assume(const Request& request, InputPlan& plan) const;

private:
    const char* name_of(const FieldPlan& column) const;
    AttrNumber listed_column(const InputPlan& plan, std::string_view name) const;
    bool lists_all_operands(const InputPlan& plan) const;
    std::span<const FieldPlan> fields_named(List* names, const InputPlan& plan) const;
    std::span<const FieldPlan> fields_of_columns(const InputPlan& plan, bool is_final) const;
    void apply(const Request& request, InputPlan& plan, bool is_final) const;

    Relation target_;
    bool has_column_list_;
    const Assignments& assignments_;
};

// FORCE_NULL and FORCE_NOT_NULL may name fields that are no columns. This marks those in the plan, and
// returns the options without them, for the server.
List* mark_forced_operands(List* options, Relation target, InputPlan& plan);

} // namespace parallel_copy
