// Chooses the options for "dialect auto" from the start of the input and the target's columns.
#pragma once

#include "pure/sniff/evidence.hpp"

namespace parallel_copy {

enum class HeaderUse : std::uint8_t { none, skip, by_name };

// An option that is set on the way in is never changed.
struct ReadingOptions {
    std::optional<FormatId> format;
    std::optional<Token> delimiter;
    std::optional<char> quote;
    std::optional<char> escape;
    std::optional<bool> keep_stray_quotes;
    std::optional<bool> trim;
    std::optional<std::uint64_t> skip_lines;
    std::optional<HeaderUse> header;
    std::optional<bool> trailing_delimiter;
    std::optional<bool> skip_blank_lines;
    std::optional<bool> any_line_ends;
    std::optional<bool> formatted_numbers;
    std::optional<char> decimal_separator;

    // These are never chosen.
    std::optional<std::string_view> thousands_separator;
    std::optional<std::string_view> null_marker;
    std::span<const Marker> null_words;
    std::optional<Token> comment;
    std::optional<std::uint32_t> skip_footer;
    std::string_view date_format;
    std::string_view timestamp_format;
    bool ignore_extra_fields = false;
    bool pad_missing_fields = false;
};

struct Sample {
    std::string_view text; // Valid in the database's encoding, without a byte-order mark.
    bool is_whole_input = false;
    std::uint32_t file = 0;
    Columns unlisted; // The table's other columns, which a header may name but cannot load.
};

struct Detection {
    ReadingOptions options; // What stays unset keeps its default.
    Guesses guesses;
    // The header, and a line of dashes under it. Both point into the sample.
    std::array<std::string_view, 2> heading;
    // By attribute: those in which the sample has numbers. Expressions may add as many as a table can have.
    std::bitset<2 * 1600 + 1> figure_columns;
    Problem problem;
};

// Leaves the decimal separator and the order of dates to the input, unless they are given.
void open_value_questions(const ReadingOptions& given, Guesses& guesses);

// The guesses say what DateStyle is, and hold the findings of earlier files.
Detection detect_dialect(const Sample& sample, Columns columns, const ReadingOptions& given,
                         const Guesses& guesses);

} // namespace parallel_copy
