// Finds what comes before the data: titles and a header.
#pragma once

#include "pure/sniff/inquiry.hpp"

namespace parallel_copy::sniff {

struct Layout {
    RowReader data; // At the first row of data.
    std::uint64_t skip_lines = 0;
    HeaderUse header = HeaderUse::none;
    std::string_view header_text;
    std::size_t known_names = 0;
    bool header_ends_in_delimiter = false;
    FieldColumns fields;
    MaybeProblem problem;
};

// `start` reads from the start of the input.
Layout find_layout(const Inquiry& inquiry, const RowReader& start);

} // namespace parallel_copy::sniff
