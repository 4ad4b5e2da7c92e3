// A row is a header if it has words where the rows below have values, and data if it is like them.
#include "pure/base/digits.hpp"
#include "pure/sniff/inquiry.hpp"

#include <cmath>
#include <set>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

// "Oslo 12b" is "Aa 9a".
std::string pattern_of(std::string_view value) {
    std::string pattern;
    for (const char c : value.substr(0, 200)) {
        const char kind = digits::is_digit(c)    ? '9'
                          : c >= 'A' && c <= 'Z' ? 'A'
                          : c >= 'a' || c < 0    ? 'a'
                                                 : c;
        if (!pattern.ends_with(kind))
            pattern += kind;
    }
    return pattern;
}

// Such as 2020, 2021.
bool counts_years(const Row& row) {
    for (std::size_t i = 1; i < row.cells.size(); ++i) {
        const double left = amount_of(row.cells[i - 1].value, '.').value_or(Amount{}).value;
        const double right = amount_of(row.cells[i].value, '.').value_or(Amount{}).value;
        if (left >= 1900 && left < 2100 && std::abs(right - left) == 1)
            return true;
    }
    return false;
}

} // namespace

FirstRow judge_first_row(Columns columns, const Row& row, std::span<const Row> below) {
    std::size_t namelike = 0;
    std::size_t above_figures = 0; // Words in columns that are not typed, and have only figures below.
    bool is_like_below = false;
    bool is_repeated = false;
    std::set<std::string_view> values;
    for (std::size_t i = 0; i < std::min(columns.size(), row.cells.size()); ++i) {
        const std::string_view value = row.cells[i].value;
        const std::string pattern = pattern_of(value);
        // No name is so long, or has such characters.
        const bool is_telling =
            value.size() > 60 || value.find_first_of("0123456789@{\\\n") != std::string_view::npos;
        std::size_t figures = 0;
        std::size_t filled = 0;
        for (const Row& other : below) {
            const std::string_view under = i < other.cells.size() ? other.cells[i].value : "";
            filled += under.empty() ? 0 : 1;
            figures += is_figure(under) ? 1 : 0;
            is_repeated |= !value.empty() && value == under && other.text != row.text;
            is_like_below |= is_telling && pattern == pattern_of(under);
        }
        is_repeated |= !value.empty() && !values.insert(value).second;
        is_like_below |= !is_typed(columns[i].kind) &&
                         (is_figure(value) || (is_telling && !is_wordy(value)) || (value.empty() && i > 0));
        const bool has_usual_word = is_one_of(value.substr(value.find_last_of(" _") + 1),
                                              {"id", "nr", "no", "number", "name", "date", "code"});
        namelike += is_wordy(value) && (has_usual_word || resemblance(value, columns[i].name) > 0) ? 1 : 0;
        above_figures +=
            !is_typed(columns[i].kind) && is_wordy(value) && figures > 0 && figures == filled ? 1 : 0;
    }

    if (counts_years(row) && std::ranges::none_of(below, counts_years) && is_wordy(row.cells[0].value))
        return FirstRow::doubtful;
    const TypeFit fit = fit_types(row, columns);
    if (fit.fitting > 0)
        return FirstRow::data;
    // One word in a typed column may be a bad value, so it takes a second sign.
    if (fit.words > 0 && fit.words + above_figures + namelike >= 2 && (!is_repeated || namelike >= 2))
        return FirstRow::header;
    if (fit.words + above_figures > 0)
        return is_repeated ? FirstRow::data : FirstRow::doubtful;
    const bool lacks_typed_value = std::ranges::any_of(columns, is_typed, &TargetColumn::kind);
    return is_repeated || is_like_below || lacks_typed_value ? FirstRow::data : FirstRow::doubtful;
}

} // namespace parallel_copy::sniff
