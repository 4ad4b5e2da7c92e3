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
// "!" is NOT NULL and "=" a default. The names point into `words`.
inline std::vector<TargetColumn> columns_of(std::string_view words) {
    constexpr std::string_view kinds = "inmdsbuto";
    std::vector<TargetColumn> columns;
    while (!words.empty()) {
        const std::string_view word = words.substr(0, words.find(' '));
        const std::size_t colon = word.find(':');
        columns.push_back({word.substr(0, colon), static_cast<ColumnKind>(kinds.find(word[colon + 1])),
                           word.ends_with('!'), word.ends_with('='),
                           static_cast<std::int16_t>(columns.size() + 1)});
        words.remove_prefix(std::min(words.size(), word.size() + 1));
    }
    return columns;
}

inline std::string describe(const Problem& problem) {
    return !problem ? ""
                    : std::string("problem: ") + problem.message.c_str() + " | " + problem.detail.c_str() +
                          " | " + problem.remedy.c_str();
}

// Leaves out what nearly every result has: CSV, no header, a decimal point, and skipping blank lines. The
// sample is taken for the whole input, so a question that it leaves open is a problem.
inline std::string describe(const Detection& detection) {
    const Findings& findings = detection.guesses.findings;
    if (detection.problem)
        return describe(detection.problem);
    if (const std::optional<Clue> clue = findings.unproved())
        return describe(findings.problem_with(*clue));
    const ReadingOptions& options = detection.options;
    std::string text = options.format == FormatId::text ? "text " : "";
    text += sniff::literal(options.delimiter.value_or(Token("?")).view());
    if (options.quote)
        text += std::string(" quote ") + *options.quote;
    if (options.escape)
        text += std::string(" escape ") + *options.escape;
    if (options.trim == true)
        text += " trim";
    if (options.skip_lines)
        text += " skip " + std::to_string(*options.skip_lines);
    if (options.header != HeaderUse::none)
        text += options.header == HeaderUse::skip ? " header" : " by_name";
    if (options.trailing_delimiter == true)
        text += " trailing";
    if (options.any_line_ends == true)
        text += " any_ends";
    if (options.decimal_separator == ',')
        text += " decimal ','";
    if (const std::optional<bool> has_day_first = findings.shown(Question::has_day_first))
        text += *has_day_first ? " dmy" : " mdy";
    return text;
}

inline std::string detected(std::string_view table, std::string_view input, const ReadingOptions& given = {},
                            const Guesses& guesses = {}) {
    return describe(
        detect_dialect({.text = input, .is_whole_input = true}, columns_of(table), given, guesses));
}

// For a table of text, where nothing else may tell that the first row is data.
inline constexpr ReadingOptions no_header{.header = HeaderUse::none};

inline std::string repeated(std::string_view text, std::size_t times) {
    std::string result;
    while (times-- > 0)
        result += text;
    return result;
}

} // namespace parallel_copy
