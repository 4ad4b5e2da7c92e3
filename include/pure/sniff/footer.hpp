// Finds the last rows of a file, and tells by their structure whether they are totals or notes.
#pragma once

#include "pure/sniff/columns.hpp"
#include "pure/sniff/rows.hpp"
#include "pure/sniff/wording.hpp"

#include <optional>

namespace parallel_copy::sniff {

struct RowPlace {
    std::size_t offset = 0;
    std::uint32_t rows_before = 0; // Blank ones too.
    std::uint64_t lines_before = 0;
};

// Counts the rows that are not blank, but no more than `most`.
std::size_t count_filled_rows(RowReader rows, std::size_t most);
// Where that row of them begins, counting from 0, or else the end.
RowPlace find_filled_row(RowReader rows, std::size_t number);

struct FileEnds {
    RowReader first_rows;
    RowReader last_rows; // The first may reach into these.
    Columns fields;
    char decimal = '.';
    // Of each field, over the rows before the last ones. Some of those may have been bad, and are not in it.
    std::span<const std::optional<double>> sums;
    std::uint64_t rows_summed = 0;
    std::uint64_t rows_missed = 0;
    bool pads_rows = false;
    bool is_one_of_several = false;
};

Problem check_footer(const FileEnds& file);

} // namespace parallel_copy::sniff
