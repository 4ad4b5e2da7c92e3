// The errors of a row of JSON.
#pragma once

#include "format/json/value_writer.hpp"

namespace parallel_copy {

// Raises an error unless the row is one valid document, and an object if it has to be a record.
void check_json_row(std::string_view row, bool is_record);

// For a value that could not be written.
[[noreturn]] void raise_unwritten(Written::Kind kind, const ValueWriter& writer, Oid type);

// For one that the reading options refuse.
[[noreturn]] void raise_misspelt(std::string_view text, Oid type, bool is_date);

} // namespace parallel_copy
