// What every process needs to know of the option "set".
#pragma once

#include "model/input_plan.hpp"

namespace parallel_copy {

// The columns that readers fill: the table's, and then the operands.
TupleDesc reading_columns(const InputPlan& plan, Relation table);

// Changes a copy of the operands, since other plans share them.
template <class Change>
void change_operands(Assignments& assignments, Change change) {
    Array<Operand> operands;
    operands.append(assignments.operands);
    std::ranges::for_each(operands, change);
    assignments.operands = operands.span();
}

// Gives the operands the types that they had in an earlier load. A field by itself keeps its column's.
Assignments with_operand_types(Assignments assignments, std::span<const Oid> types);

// A field for each operand.
std::span<const FieldPlan> operand_fields(const Assignments& assignments);

// A copy of the expressions, one for each assigned column. Their variables number the operands from 1, and
// then the file and the line.
List* planned_assignments(const Assignments& assignments);

inline AttrNumber file_variable(const Assignments& assignments) {
    return static_cast<AttrNumber>(assignments.operands.size() + 1);
}

inline AttrNumber line_variable(const Assignments& assignments) {
    return static_cast<AttrNumber>(assignments.operands.size() + 2);
}

[[noreturn]] void raise_missing_field(const Operand& operand, const char* hint);

} // namespace parallel_copy
