// Finds the field ends in rows of text or CSV that RowSplitter has accepted.
#pragma once

#include "pure/scan/kernel.hpp"
#include "pure/scan/quote_state.hpp"
#include "pure/scan/syntax.hpp"

#include <cstddef>
#include <cstdint>

namespace parallel_copy {

struct FieldEnd {
    static constexpr std::uint32_t ends_row_bit = 1;
    static constexpr std::uint32_t escaped_bit = 2;
    static constexpr int offset_shift = 2;

    std::uint32_t bits;

    static constexpr FieldEnd at(std::size_t offset, bool ends_row, bool escaped) {
        return {static_cast<std::uint32_t>(offset << offset_shift) | (ends_row ? ends_row_bit : 0) |
                (escaped ? escaped_bit : 0)};
    }

    // Of the delimiter, or of the terminator's first byte; the input's size if the last row has none.
    constexpr std::uint32_t offset() const { return bits >> offset_shift; }
    // That plus the delimiter's size. It is 0 for an entry made with the negative of that size.
    constexpr std::uint32_t next_offset(std::uint32_t delimiter_size) const {
        return (bits + (delimiter_size << offset_shift)) >> offset_shift;
    }
    constexpr bool ends_row() const { return (bits & ends_row_bit) != 0; }
    // Whether the field holds a quote (CSV) or a backslash (text).
    constexpr bool escaped() const { return (bits & escaped_bit) != 0; }
};

// The input and how far it has been scanned.
struct FieldCursor {
    const char* data = nullptr;
    std::size_t size = 0;
    std::size_t position = 0;
    LineEnd line_end = LineEnd::unknown;
    QuoteState quotes{};
    bool field_escaped = false;
    bool after_cr = false; // With LineEnd::any: the last byte scanned was a CR that ended a row.
};

class FieldScanner {
public:
    static constexpr std::size_t min_capacity = 256;

    // The input is whole rows, of less than 2^30 bytes in all. The last may lack its terminator.
    FieldScanner(const Dialect& dialect, Kernel kernel, LineEnd line_end, const char* data, std::size_t size)
        : dialect_(dialect), kernel_(kernel), cursor_{.data = data, .size = size, .line_end = line_end},
          row_open_(size > 0) {}

    // Stores the next field ends and returns their number, which is 0 only at the end. It may stop within a
    // row, and may overwrite all of "out".
    std::size_t next(FieldEnd* out, std::size_t capacity);

private:
    std::size_t find_ends(FieldEnd* out, std::size_t capacity);
    std::size_t keep_whole_delimiters(FieldEnd* ends, std::size_t count);

    Dialect dialect_;
    Kernel kernel_;
    FieldCursor cursor_;
    bool row_open_; // The end of the input's last row is yet to be reported.
    // With a long delimiter: where the current field starts, and whether its part so far is escaped.
    std::size_t field_start_ = 0;
    std::uint32_t escaped_so_far_ = 0;
};

} // namespace parallel_copy
