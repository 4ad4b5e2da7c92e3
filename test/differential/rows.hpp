// Rows of values for the copied columns, before any format is applied.
#pragma once

#include "draft.hpp"

namespace differential {

// Rows that are meant to load. Their keys are those of rows `first` onwards.
std::vector<Row> good_rows(Draft& draft, const Syntax& syntax, std::size_t first, std::size_t count);

} // namespace differential
