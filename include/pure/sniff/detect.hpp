// Chooses the options for "dialect auto" from the start of the input and the target's columns.
#pragma once

#include "pure/scan/syntax.hpp"
#include "pure/sniff/columns.hpp"
#include "pure/sniff/sentence.hpp"

#include <optional>
#include <span>

namespace parallel_copy {

enum class HeaderUse : std::uint8_t { none, skip, by_name };

// An option that is set on the way in is never changed.
struct ReadingOptions {
    std::optional<FormatId> format;
    std::optional<char> delimiter;
    std::optional<char> quote;
    std::optional<char> escape;
    std::optional<std::string_view> null_marker; // Never chosen.
    std::optional<std::uint64_t> skip_lines;
    std::optional<HeaderUse> header;
    std::optional<bool> trailing_delimiter;
    std::optional<bool> skip_blank_lines;
    std::optional<bool> any_line_ends;
    std::optional<char> decimal_separator;
    std::optional<std::string_view> thousands_separator; // A chosen one points to a constant.
    bool ignore_extra_fields = false;                    // Never chosen.
    bool pad_missing_fields = false;                     // Never chosen.
};

struct Sample {
    std::string_view text; // Valid in the database's encoding, without a byte-order mark.
    bool is_whole_input = false;
    bool is_utf8 = true;
};

struct Detection {
    ReadingOptions options; // What stays unset keeps its default.
    // If there is a problem, the load must not start.
    Sentence problem; // In the style of a primary message.
    Sentence detail;
    Sentence remedy;
};

Detection detect_dialect(const Sample& sample, std::span<const TargetColumn> columns, DateOrder date_order,
                         const ReadingOptions& given);

} // namespace parallel_copy
