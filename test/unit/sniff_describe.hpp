// Tables and detections as short strings, so that a test fits on a line.
#pragma once

#include "pure/sniff/detect.hpp"
#include "pure/sniff/wording.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace parallel_copy {

// Tables, as columns_of() reads them.
inline constexpr std::string_view stock = "id:i item:t price:n";
inline constexpr std::string_view people = "name:t city:t";

// From words such as "id:i name:t day:d!". The letters are the kinds' initials, with s for timestamp, and
// "!" is NOT NULL. The names point into `words`.
inline std::vector<TargetColumn> columns_of(std::string_view words) {
    constexpr std::string_view kinds = "inbdsuto";
    std::vector<TargetColumn> columns;
    while (!words.empty()) {
        const std::string_view word = words.substr(0, words.find(' '));
        const std::size_t colon = word.find(':');
        columns.push_back({word.substr(0, colon), static_cast<ColumnKind>(kinds.find(word[colon + 1])),
                           word.ends_with('!')});
        words.remove_prefix(std::min(words.size(), word.size() + 1));
    }
    return columns;
}

// Leaves out what nearly every result has: CSV, no header, a decimal point, and skipping blank lines.
inline std::string describe(const Detection& detection) {
    if (detection.problem)
        return std::string("problem: ") + detection.problem.c_str() + " | " + detection.detail.c_str() +
               " | " + detection.remedy.c_str();
    const ReadingOptions& options = detection.options;
    std::string text = options.format == FormatId::text ? "text " : "";
    text += sniff::literal(options.delimiter.value_or('?'));
    if (options.quote)
        text += std::string(" quote ") + *options.quote;
    if (options.escape)
        text += std::string(" escape ") + *options.escape;
    if (options.skip_lines)
        text += " skip " + std::to_string(*options.skip_lines);
    if (options.header != HeaderUse::none)
        text += options.header == HeaderUse::skip ? " header" : " by_name";
    if (options.trailing_delimiter == true)
        text += " trailing";
    if (options.any_line_ends == true)
        text += " any_ends";
    if (options.decimal_separator && options.decimal_separator != '.')
        text += " decimal " + sniff::literal(*options.decimal_separator);
    if (options.thousands_separator)
        text += " thousands " + sniff::literal(*options.thousands_separator);
    return text;
}

inline std::string detected(std::string_view table, std::string_view input, const ReadingOptions& given = {},
                            DateOrder order = DateOrder::mdy) {
    return describe(detect_dialect({.text = input, .is_whole_input = true}, columns_of(table), order, given));
}

inline std::string repeated(std::string_view text, std::size_t times) {
    std::string result;
    while (times-- > 0)
        result += text;
    return result;
}

} // namespace parallel_copy
