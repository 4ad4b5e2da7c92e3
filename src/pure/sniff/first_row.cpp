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
        const char kind = digits::is_digit(c)                    ? '9'
                          : c >= 'A' && c <= 'Z'                 ? 'A'
                          : static_cast<unsigned char>(c) >= 'a' ? 'a'
                                                                 : c;
        if (!pattern.ends_with(kind))
            pattern += kind;
    }
    return pattern;
}

// Such as Q1, Q2 or 2015, 2020. A data frame without names has 0, 1.
bool counts_up(const Row& row) {
    const auto stem_of = [](std::string_view value) {
        return value.substr(0, value.find_last_not_of("0123456789") + 1);
    };
    for (std::size_t i = 1; i < row.cells.size(); ++i) {
        const std::string_view stem = stem_of(row.cells[i].value);
        const auto number_at = [&](std::size_t at) {
            const std::string_view value = row.cells[at].value;
            return stem_of(value) == stem
                       ? amount_of(value.substr(stem.size()), '.').value_or(Amount{NAN}).value
                       : NAN;
        };
        const double left = number_at(i - 1);
        const double step = number_at(i) - left;
        const bool are_years =
            left >= 1900 && left < 2100 && step != 0 && std::abs(step) <= 10 && is_wordy(row.cells[0].value);
        const bool numbers_all =
            number_at(row.cells.size() - 1) == static_cast<double>(row.cells.size() - i) && left == 0 &&
            i <= 2 && (i == 1 ? row.cells.size() > 2 : row.cells[0].value.empty());
        if (are_years || (step == 1 && (!stem.empty() || numbers_all)))
            return true;
    }
    return false;
}

// Names are written in one style, and are more than such marks as ND or #REF!.
bool has_only_names(const Row& row) {
    const auto is_capital = [](const Cell& cell) { return cell.value[0] >= 'A' && cell.value[0] <= 'Z'; };
    return std::ranges::all_of(row.cells, [&](const Cell& cell) {
        const std::string_view value = cell.value;
        return value.empty() || digits::is_digit(value[0]) ||
               (is_wordy(value) && value[0] != '#' && (value.size() > 3 || pattern_of(value) != "A") &&
                (static_cast<unsigned char>(value[0]) >= 0x80 || row.cells[0].value.empty() ||
                 is_capital(cell) == is_capital(row.cells[0])));
    });
}

} // namespace

FirstRow judge_first_row(Columns columns, const Row& row, std::span<const Row> below) {
    std::size_t namelike = 0;
    std::size_t namelike_above_values = 0;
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
        const bool is_namelike = is_wordy(value) && value != "NR" && value != "NO" &&
                                 (has_usual_word || resemblance(value, columns[i].name) > 0);
        namelike += is_namelike ? 1 : 0;
        namelike_above_values += is_namelike && is_typed(columns[i].kind) ? 1 : 0;
        above_figures +=
            !is_typed(columns[i].kind) && is_wordy(value) && figures > 0 && figures == filled ? 1 : 0;
    }

    const TypeFit fit = fit_types(row, columns);
    if (fit.words == 0 && counts_up(row) && std::ranges::none_of(below, counts_up))
        return FirstRow::doubtful;
    if (fit.fitting > 0)
        return FirstRow::data;
    // Words in typed columns may be bad values, so it takes a second sign.
    const bool has_second_sign =
        namelike >= 2 || (!is_repeated && (namelike_above_values > 0 ||
                                           (fit.words + above_figures >= 2 && has_only_names(row))));
    if (fit.words > 0 && has_second_sign)
        return FirstRow::header;
    if (fit.words + above_figures > 0)
        return is_repeated ? FirstRow::data : FirstRow::doubtful;
    const bool lacks_typed_value = std::ranges::any_of(columns, is_typed, &TargetColumn::kind);
    return is_repeated || is_like_below || lacks_typed_value ? FirstRow::data : FirstRow::doubtful;
}

} // namespace parallel_copy::sniff
