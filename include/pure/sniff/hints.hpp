// The kinds of cause that diagnose() looks for. Each function returns a hint, or nothing.
#pragma once

#include "pure/sniff/diagnose.hpp"

#include <string>

namespace parallel_copy::sniff {

// A quote that swallowed the rest of the input, or the lines up to another quote.
std::string hint_at_quote(const FailedRow& row, const Dialect& dialect);

// A value that is right by other conventions.
std::string hint_at_value(const FailedRow& row, const Conventions& conventions);

} // namespace parallel_copy::sniff
