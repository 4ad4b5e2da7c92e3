// How far a scan for the end of a JSON object or array has come.
#pragma once

#include <cstdint>

namespace parallel_copy {

struct Nesting {
    std::uint64_t depth = 1;
    std::uint64_t line = 0; // Goes up at each LF.
    bool in_string = false;
    bool after_escape = false;
    bool has_open_string = false; // A line ends within one.
};

} // namespace parallel_copy
