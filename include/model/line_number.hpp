// A load's line numbers order its rows across all its files: the upper bits count files, and the lower ones
// the lines of a file.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

inline constexpr int file_line_bits = 42;
inline constexpr std::size_t max_files = (std::size_t{1} << (64 - file_line_bits)) - 1;

constexpr uint64 line_before_file(std::size_t file) {
    return uint64{file} << file_line_bits;
}

constexpr std::size_t file_of_line(uint64 line) {
    return line >> file_line_bits;
}

constexpr uint64 line_in_file(uint64 line) {
    return line - line_before_file(file_of_line(line));
}

} // namespace parallel_copy
