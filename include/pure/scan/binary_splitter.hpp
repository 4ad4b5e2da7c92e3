// Finds the row ends of binary input, which starts after the file header and may come in pieces of any size.
#pragma once

#include "pure/scan/cut.hpp"

#include <cstddef>
#include <cstdint>

namespace parallel_copy {

// A malformed row counts as a row, and ends just past the offending word or at EOF, so that whoever decodes
// it meets its faults in the order that stock COPY does. Like stock COPY, this takes a single byte in place
// of a field count for a clean end: it is scanned, but belongs to no row.
class BinarySplitter {
public:
    // As a field count: each row is as long as its own count says.
    static constexpr int any_count = -1;

    explicit BinarySplitter(int field_count) : field_count_(field_count) {}

    Cut cut(const char* data, std::size_t size, bool at_eof, std::uint32_t max_rows);

    // A line is a row.
    std::uint64_t completed_line() const { return completed_rows_; }

private:
    enum class Progress : std::uint8_t { row_complete, starved, malformed, end_marker };

    Progress scan_row(const char* data, std::size_t size, std::size_t& position);

    std::uint64_t completed_rows_ = 0;
    std::size_t value_bytes_left_ = 0;
    int field_count_;
    int lengths_left_ = 0;
    bool row_begun_ = false;
};

} // namespace parallel_copy
