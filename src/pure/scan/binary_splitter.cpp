// Each length tells where the next one is, so this is a chain of loads that vectors cannot help.
#include "pure/scan/binary_splitter.hpp"

#include "pure/base/big_endian.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t count_size = 2;
constexpr std::size_t length_size = 4;
constexpr int end_marker_count = -1;
constexpr std::int32_t null_length = -1;
// The server refuses to allocate a buffer for a longer value.
constexpr std::int32_t max_length = 0x3ffffffe;

} // namespace

Cut BinarySplitter::cut(const char* data, std::size_t size, bool at_eof, std::uint32_t max_rows) {
    Cut cut;
    while (cut.rows < max_rows) {
        Progress progress = scan_row(data, size, cut.scanned);
        if (progress == Progress::starved && at_eof) {
            cut.scanned = size;
            if (row_begun_)
                progress = Progress::malformed;
        }
        if (progress == Progress::starved)
            return cut;
        if (progress == Progress::end_marker) {
            cut.status = CutStatus::end_marker;
            return cut;
        }

        row_begun_ = false;
        ++completed_rows_;
        ++cut.rows;
        cut.rows_end = cut.scanned;
        if (progress == Progress::malformed) {
            cut.status = CutStatus::malformed_row;
            return cut;
        }
    }
    cut.status = CutStatus::row_limit;
    return cut;
}

inline BinarySplitter::Progress BinarySplitter::scan_row(const char* data, std::size_t size,
                                                         std::size_t& position) {
    if (!row_begun_) {
        if (size - position < count_size)
            return Progress::starved;
        const int count = load_big_endian<std::int16_t>(data + position);
        position += count_size;
        if (count == end_marker_count)
            return Progress::end_marker;
        if (field_count_ == any_count ? count < 0 : count != field_count_)
            return Progress::malformed;
        row_begun_ = true;
        lengths_left_ = count;
    }

    // The next word, or the row's end, may lie beyond the data.
    std::size_t next = position + value_bytes_left_;
    int lengths_left = lengths_left_;
    for (; lengths_left > 0 && next + length_size <= size; --lengths_left) {
        const auto length = load_big_endian<std::int32_t>(data + next);
        next += length_size;
        if (length < null_length || length > max_length) {
            position = next;
            return Progress::malformed;
        }
        next += std::max(length, 0);
    }
    position = std::min(next, size);
    value_bytes_left_ = next - position;
    lengths_left_ = lengths_left;
    return lengths_left == 0 && next <= size ? Progress::row_complete : Progress::starved;
}

} // namespace parallel_copy
