// The steps of detection, and what they share.
#pragma once

#include "pure/sniff/detect.hpp"
#include "pure/sniff/names.hpp"
#include "pure/sniff/values.hpp"

namespace parallel_copy::sniff {

inline constexpr std::size_t rows_to_compare = 50;

struct Inquiry {
    Sample sample;
    Columns columns;
    ReadingOptions given;
    ColumnNames names;

    RowReader reader(const Dialect& dialect) const { return {sample.text, sample.is_whole_input, dialect}; }

    // Whether the row has the right number of fields, if need be with trailing delimiters.
    bool has_width(const Row& row, std::size_t width) const {
        const std::size_t size = row.cells.size();
        if (size < width)
            return row.is_cut || given.pad_missing_fields;
        return size == width || given.ignore_extra_fields ||
               (row.used_width() <= width && given.trailing_delimiter.value_or(true));
    }
};

// What comes before the data: titles and a header.
struct Layout {
    RowReader data; // At the first row of data.
    std::uint64_t skip_lines = 0;
    HeaderUse header = HeaderUse::none;
    std::array<std::string_view, 2> heading;
    std::size_t known_names = 0;
    bool header_ends_in_delimiter = false;
    bool has_hash_titles = false;
    std::vector<TargetColumn> fields;
    Problem problem;
};

// `start` reads from the start of the input.
Layout find_layout(const Inquiry& inquiry, const RowReader& start);

std::vector<std::string_view> delimiter_candidates(std::string_view head, const ReadingOptions& given);
// What the given options and the defaults make of this delimiter.
Dialect plain_dialect(const ReadingOptions& given, std::string_view delimiter);
// Chooses the delimiter, trimming, the quote and the escape.
Problem choose_syntax(const Inquiry& inquiry, Dialect& dialect);

enum class FirstRow : std::uint8_t { data, doubtful, header };
// For a row with few or none of the columns' names, whose fields are taken to be the columns in their order.
FirstRow judge_first_row(Columns columns, const Row& row, std::span<const Row> below);

} // namespace parallel_copy::sniff
