// How the rows of a JSON file follow one another.
#pragma once

#include <cstdint>

namespace parallel_copy::json {

enum class Layout : std::uint8_t {
    lines,  // Each line is a row, however broken. So is an indented block after a line with only a bracket.
    stream, // Documents with any white space, or none, within and between them.
    array,  // The elements of one array.
    arrays, // Those of any number.
};

// A place between two rows, from which a splitter can go on.
struct Bookmark {
    Layout layout = Layout::lines;
    bool is_at_start = true;
    std::uint64_t line = 1;
    std::uint64_t last_row = 0; // The number of the row before.
};

} // namespace parallel_copy::json
