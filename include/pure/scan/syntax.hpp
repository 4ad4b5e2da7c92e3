// The syntax of an input, as far as finding its rows and fields depends on it.
#pragma once

#include "pure/base/short_text.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

// Scanners and decoders load whole vectors, so this many bytes after any input must be readable.
// Their values never affect a result.
inline constexpr std::size_t input_padding = 64;

enum class FormatId : std::uint8_t { text, csv, binary, json, parquet };

// The first row's terminator fixes the style for the whole input, unless the dialect allows any.
enum class LineEnd : std::uint8_t { unknown, lf, crlf, cr, any };

// PostgreSQL 18 narrowed where "\." ends the data.
enum class MarkerRules : std::uint8_t { before_18, from_18 };

// A delimiter, or what begins a comment.
using Token = ShortText<16>;
// A word that stands for NULL.
using Marker = ShortText<63>;

struct Dialect {
    FormatId format = FormatId::text;
    char delimiter = '\t'; // Its first byte.
    char quote = '"';
    char escape = '"';
    MarkerRules marker_rules = MarkerRules::from_18;
    bool any_line_ends = false;      // LF, CRLF and a lone CR may be mixed, which stock COPY refuses.
    bool keeps_stray_quotes = false; // Only a quote that begins a field opens it.
    bool trims = false;
    Token long_delimiter; // Empty if the delimiter is one byte.
    Token comment;

    constexpr std::string_view whole_delimiter() const {
        return long_delimiter.empty() ? std::string_view(&delimiter, 1) : long_delimiter.view();
    }
    constexpr void set_delimiter(std::string_view text) {
        delimiter = text[0];
        long_delimiter = Token(text.size() > 1 ? text : "");
    }

    constexpr bool is_space(char byte) const { return (byte == ' ' || byte == '\t') && byte != delimiter; }
    constexpr bool is_comment(std::string_view line) const {
        return !comment.empty() && line.starts_with(comment.view());
    }
    // Whether it holds nothing but spaces, tabs and delimiters.
    constexpr bool is_blank(std::string_view line) const {
        for (const std::string_view gap = whole_delimiter(); !line.empty();) {
            const bool is_gap = line[0] == delimiter && line.starts_with(gap);
            if (!is_gap && line[0] != ' ' && line[0] != '\t')
                return false;
            line.remove_prefix(is_gap ? gap.size() : 1);
        }
        return true;
    }
};

} // namespace parallel_copy
