// Describes the target to the code that recognises dialects and the causes of errors.
#pragma once

#include "model/input_plan.hpp"
#include "pure/sniff/columns.hpp"

namespace parallel_copy {

ColumnKind kind_of_type(Oid type);

// A field that is passed over counts as text.
Columns describe_columns(TupleDesc table, std::span<const FieldPlan> fields);

// For matching names. Only the first operand of a field has one.
Columns describe_operands(const Assignments& assignments);

DateOrder current_date_order();

} // namespace parallel_copy
