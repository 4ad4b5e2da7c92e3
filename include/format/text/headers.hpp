// Maps the fields of each file to columns by its header. All headers are read before the load, since the
// columns that they name decide which rights and defaults it needs.
#pragma once

#include "model/input_plan.hpp"
#include "source/input.hpp"

namespace parallel_copy {

// Skips the lines before the header, or before the data if there is none.
void skip_to_first_row(InputFile& file, const InputPlan& plan);

// The names in the next row, which stays unread. An empty file has none.
Array<std::string_view> read_header(InputFile& file, const InputPlan& plan);

// The plan's fields are the columns that a header may name. They are replaced by those that the headers do.
void map_headers(Input& input, Relation target, InputPlan& plan);

} // namespace parallel_copy
