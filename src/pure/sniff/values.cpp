#include "pure/sniff/values.hpp"

#include "pure/base/digits.hpp"
#include "pure/decode/number_forms.hpp"

#include <strings.h>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

using digits::is_digit;

bool looks_like_date(std::string_view value) {
    std::size_t numbers = 0;
    std::size_t digits = 0;
    for (std::size_t i = 0; i < value.size(); ++i) {
        digits += is_digit(value[i]) ? 1 : 0;
        numbers += is_digit(value[i]) && (i == 0 || !is_digit(value[i - 1])) ? 1 : 0;
    }
    if (digits < 3 || (numbers < 2 && digits < 5))
        return is_one_of(value, {"infinity", "-infinity", "epoch", "now", "today", "tomorrow", "yesterday"});
    return is_digit(value[0]) ||
           is_one_of(value.substr(0, 3),
                     {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
                      "mon", "tue", "wed", "thu", "fri", "sat", "sun"});
}

bool looks_like(ColumnKind kind, std::string_view value) {
    if (is_numeric(kind)) {
        const std::string_view bare = undress_number(value).digits;
        return number_shape(bare) || is_one_of(bare, {"nan", "inf", "infinity"}) ||
               is_one_of(bare.substr(0, 2), {"0x", "0o", "0b"});
    }
    if (kind == ColumnKind::boolean)
        return is_one_of(value, {"t", "f", "true", "false", "y", "n", "yes", "no", "on", "off", "1", "0"});
    if (kind == ColumnKind::uuid)
        return value.size() >= 32 &&
               value.find_first_not_of("0123456789abcdefABCDEF-{}") == std::string_view::npos;
    return looks_like_date(value);
}

} // namespace

bool is_one_of(std::string_view value, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [value](std::string_view word) {
        return word.size() == value.size() && strncasecmp(word.data(), value.data(), word.size()) == 0;
    });
}

bool is_figure(std::string_view value) {
    return is_number(value) || looks_like_date(value);
}

bool is_wordy(std::string_view value) {
    constexpr std::size_t max_name_size = 200;
    const std::size_t start = value.find_first_not_of("#_%([* ");
    if (value.empty() || value.size() > max_name_size || is_null_word(value) || is_number(value))
        return false;
    const char first = start < value.size() ? value[start] : 'a';
    return (first & 0x80) != 0 || ((first | 0x20) >= 'a' && (first | 0x20) <= 'z');
}

bool is_null_word(std::string_view value) {
    return is_one_of(value, {"n/a",    "na",   "n.a.", "#n/a", "#na",     "<na>",   "null", "(null)",
                             "<null>", "none", "nil",  "nan",  "nat",     "-",      "--",   "–",
                             "—",      "?",    ".",    "\\N",  "missing", "unknown"});
}

bool reads_like_note(std::string_view value) {
    return std::ranges::count(value, ' ') >= 2 || value.find_first_of("*=-(<[") == 0 ||
           is_one_of(value.substr(0, value.find_first_of(" :")), {"end", "eof", "total", "trailer"});
}

TypeFit fit_types(const Row& row, Columns columns) {
    TypeFit fit;
    for (std::size_t i = 0; i < std::min(row.cells.size() - (row.is_cut ? 1 : 0), columns.size()); ++i) {
        const std::string_view value = row.cells[i].value;
        if (!is_typed(columns[i].kind) || value.empty())
            continue;
        if (looks_like(columns[i].kind, value)) {
            ++fit.fitting;
        } else if (!is_null_word(value)) {
            ++fit.misfits;
            fit.words += is_wordy(value) ? 1 : 0;
        }
    }
    return fit;
}

} // namespace parallel_copy::sniff
