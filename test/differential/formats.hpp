// Writes rows in COPY's formats, choosing at random among the spellings that mean the same.
#pragma once

#include "draft.hpp"

namespace differential {

// Text or CSV: one string a row, in UTF-8 and without terminators.
Strings write_lines(Random& random, const Syntax& syntax, const std::vector<Row>& rows);

// One string a row, each with its field count.
Strings write_binary_rows(Server& server, const std::vector<Column>& columns, std::vector<Row> rows);

std::string big_endian(long long value, std::size_t bytes);

} // namespace differential
