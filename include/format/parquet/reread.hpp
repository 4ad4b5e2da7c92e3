// Makes the JSON of a rejected row into a record that the JSON reader loads as the row would have been.
#pragma once

#include "model/input_plan.hpp"

namespace parallel_copy::parquet {

struct SourceField {
    const char* name;
    const char* column;  // Empty if it has none.
    const char* operand; // Its name in "set", or empty.
    const char* kind;    // What the JSON does not show of its type.
};

// Those that the rejects of this file have.
std::span<const SourceField> source_fields(const InputPlan& plan, std::size_t file, TupleDesc columns);

// The row is a valid object. Raises the error of a value that its column cannot take.
std::string_view as_record(std::string_view row, std::span<const SourceField> fields, Oid table,
                           const Assignments& assignments);

} // namespace parallel_copy::parquet
