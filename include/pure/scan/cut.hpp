// What a splitter found in one piece of the input.
#pragma once

#include "pure/scan/syntax.hpp"

#include <cstddef>
#include <cstdint>

namespace parallel_copy {

// For "any" this is the least: the terminator has a second byte if it is a CR that an LF follows.
constexpr std::size_t terminator_size(LineEnd line_end) {
    return line_end == LineEnd::crlf ? 2 : 1;
}

enum class CutStatus : std::uint8_t {
    more,                  // Feed more input. At EOF: the input ended cleanly.
    row_limit,             // scanned == rows_end.
    end_marker,            // scanned is just past the marker, and past its line end if it has one.
    stray_cr,              // A literal or unquoted carriage return, at scanned.
    stray_lf,              // A literal or unquoted newline, at scanned.
    marker_corrupt,        // For the three faults of a marker, scanned is at its backslash.
    marker_not_alone,      // Only from PostgreSQL 18, which has no marker_corrupt.
    marker_wrong_line_end, // The marker does not match the previous newline style.
    malformed_row,         // Binary: the last row reported is broken, and decoding it tells how.
};

// Rows that precede an error or a marker are reported together with it.
struct Cut {
    // Bytes consumed. The caller passes the rest again with more behind it. At most 3 bytes are held back
    // for look-ahead, and none at EOF.
    std::size_t scanned = 0;
    // The offset just past the last complete row, if rows > 0. That row may have begun in an earlier call.
    std::size_t rows_end = 0;
    std::uint32_t rows = 0;
    CutStatus status = CutStatus::more;
};

} // namespace parallel_copy
