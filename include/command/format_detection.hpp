// "dialect auto" without a format: tells Parquet and JSON from text and CSV.
#pragma once

#include "command/request.hpp"
#include "source/input.hpp"

namespace parallel_copy {

// Puts such a format in the request, if the first file with rows has one. "only_column" is null unless there
// is just one column to load.
void detect_own_format(Input& input, Form_pg_attribute only_column, Request& request);

} // namespace parallel_copy
