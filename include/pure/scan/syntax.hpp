// The syntax of an input, as far as finding its rows and fields depends on it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

// Scanners and decoders load whole vectors, so this many bytes after any input must be readable.
// Their values never affect a result.
inline constexpr std::size_t input_padding = 64;

enum class FormatId : std::uint8_t { text, csv, binary };

// The first row's terminator fixes the style for the whole input, unless the dialect allows any.
enum class LineEnd : std::uint8_t { unknown, lf, crlf, cr, any };

// PostgreSQL 18 narrowed where "\." ends the data.
enum class MarkerRules : std::uint8_t { before_18, from_18 };

struct Dialect {
    FormatId format = FormatId::text;
    char delimiter = '\t';
    char quote = '"';
    char escape = '"';
    MarkerRules marker_rules = MarkerRules::from_18;
    bool any_line_ends = false; // LF, CRLF and a lone CR may be mixed, which stock COPY refuses.

    // A line of nothing but such bytes is blank.
    constexpr bool is_blank(char byte) const { return byte == ' ' || byte == '\t' || byte == delimiter; }
    constexpr bool is_blank(std::string_view line) const {
        return std::all_of(line.begin(), line.end(), [&](char byte) { return is_blank(byte); });
    }
};

} // namespace parallel_copy
