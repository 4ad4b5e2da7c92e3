// Chooses how rows are split into fields.
#pragma once

#include "pure/sniff/inquiry.hpp"

namespace parallel_copy::sniff {

// What the given options and the defaults make of this delimiter.
Dialect plain_dialect(const ReadingOptions& given, char delimiter);

MaybeProblem choose_delimiter(const Inquiry& inquiry, char& delimiter);

// Changes the format, quote or escape of a plain dialect where the sample calls for it.
MaybeProblem choose_quoting(const Inquiry& inquiry, Dialect& dialect);

} // namespace parallel_copy::sniff
