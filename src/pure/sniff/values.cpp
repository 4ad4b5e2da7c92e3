#include "pure/sniff/values.hpp"

#include <algorithm>
#include <vector>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t max_name_size = 200;

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_letter(char c) {
    return (c & 0x80) != 0 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

bool is_one_of(std::string_view value, std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(), [value](std::string_view word) {
        return word.size() == value.size() && same_name(value, word);
    });
}

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
    text.remove_prefix(digits.size());
    return digits;
}

std::string_view without_sign(std::string_view text) {
    return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

// Removes the groups that follow a first one of this size, if they are in threes or in the Indian way.
std::size_t take_groups(std::string_view& text, std::string_view mark, std::size_t first) {
    for (const std::size_t middle : {3, 2}) {
        std::string_view rest = text;
        std::size_t groups = 0;
        std::size_t last = middle;
        for (; last == middle && rest.starts_with(mark); ++groups) {
            rest.remove_prefix(mark.size());
            last = take_digits(rest).size();
        }
        if (first <= middle && last == 3 && !rest.starts_with(mark)) {
            text = rest;
            return groups;
        }
    }
    return 0;
}

bool is_exponent(std::string_view text) {
    if (!text.starts_with('e') && !text.starts_with('E'))
        return false;
    text = without_sign(text.substr(1));
    return !take_digits(text).empty() && text.empty();
}

bool looks_like_date(std::string_view value) {
    std::size_t numbers = 0;
    std::size_t digits = 0;
    for (std::size_t i = 0; i < value.size(); ++i) {
        digits += is_digit(value[i]) ? 1 : 0;
        numbers += is_digit(value[i]) && (i == 0 || !is_digit(value[i - 1])) ? 1 : 0;
    }
    constexpr std::array<std::string_view, 19> starts = {"jan", "feb", "mar", "apr", "may", "jun", "jul",
                                                         "aug", "sep", "oct", "nov", "dec", "mon", "tue",
                                                         "wed", "thu", "fri", "sat", "sun"};
    const auto starts_value = [value](std::string_view start) {
        return same_name(value.substr(0, 3), start);
    };
    if (digits >= 3 && (numbers >= 2 || digits >= 6))
        return is_digit(value[0]) || std::any_of(starts.begin(), starts.end(), starts_value);
    return is_one_of(without_sign(value), {"infinity", "epoch", "now", "today", "tomorrow", "yesterday"});
}

bool looks_like_uuid(std::string_view value) {
    return value.size() >= 32 &&
           value.find_first_not_of("0123456789abcdefABCDEF-{}") == std::string_view::npos;
}

// Splits "Order date", "order_date" and "orderDate" alike.
std::vector<std::string_view> words_of(std::string_view name) {
    std::vector<std::string_view> words;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= name.size(); ++i) {
        const bool is_gap = i == name.size() || !is_letter(name[i]);
        if (!is_gap &&
            !(i > start && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a' && name[i - 1] <= 'z'))
            continue;
        if (i > start)
            words.push_back(name.substr(start, i - start));
        start = is_gap ? i + 1 : i;
    }
    return words;
}

} // namespace

std::optional<NumberShape> number_shape(std::string_view value) {
    std::string_view rest = without_sign(value);
    const std::string_view first = take_digits(rest);
    NumberShape shape{.is_long_ungrouped = first.size() > 3};
    if (!rest.empty() && !first.empty() && first.size() <= 3 && first[0] != '0') {
        for (const std::string_view mark : group_marks) {
            const std::size_t groups = rest.starts_with(mark) ? take_groups(rest, mark, first.size()) : 0;
            if (groups == 0)
                continue;
            if (groups == 1 && (mark == "," || mark == ".") && !rest.starts_with(',') &&
                !rest.starts_with('.'))
                (rest.empty() ? shape.either : shape.decimal) = mark[0];
            else
                shape.thousands = mark;
            break;
        }
    }
    std::string_view fraction;
    if (rest.starts_with('.') || rest.starts_with(',')) {
        shape.decimal = rest[0];
        rest.remove_prefix(1);
        fraction = take_digits(rest);
    }
    if ((first.empty() && fraction.empty()) || (!rest.empty() && !is_exponent(rest)))
        return std::nullopt;
    return shape;
}

std::optional<double> number_value(std::string_view value, char decimal) {
    const std::optional<NumberShape> shape = number_shape(value);
    if (!shape || value.find_first_of("eE") != std::string_view::npos)
        return std::nullopt;
    const char point = shape->either == decimal ? decimal : shape->decimal;
    double digits = 0;
    double scale = 1;
    bool is_in_fraction = false;
    for (const char c : value) {
        is_in_fraction |= c == point;
        if (is_digit(c)) {
            digits = digits * 10 + (c - '0');
            scale *= is_in_fraction ? 0.1 : 1;
        }
    }
    return (value[0] == '-' ? -digits : digits) * scale;
}

bool DateShape::can_be(DateOrder order) const {
    const unsigned month = parts[order == DateOrder::mdy ? 0 : 1];
    const unsigned day = parts[order == DateOrder::dmy ? 0 : order == DateOrder::mdy ? 1 : 2];
    return month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

std::optional<DateShape> date_shape(std::string_view value) {
    DateShape shape;
    for (std::size_t i = 0; i < shape.parts.size(); ++i) {
        const std::string_view digits = take_digits(value);
        const bool is_last = i + 1 == shape.parts.size();
        if (digits.empty() || (digits.size() > 2 && !(is_last && digits.size() == 4)))
            return std::nullopt;
        for (const char c : digits)
            shape.parts[i] = shape.parts[i] * 10 + (c - '0');
        if (is_last) {
            shape.has_short_year = digits.size() <= 2;
            break;
        }
        if (!value.starts_with('/') && !value.starts_with('.') && !value.starts_with('-'))
            return std::nullopt;
        shape.separator = value[0];
        value.remove_prefix(value.substr(1).starts_with(' ') ? 2 : 1);
    }
    return shape;
}

bool is_numeric(ColumnKind kind) {
    return kind == ColumnKind::integer || kind == ColumnKind::number;
}

bool is_dated(ColumnKind kind) {
    return kind == ColumnKind::date || kind == ColumnKind::timestamp;
}

bool is_typed(ColumnKind kind) {
    return kind != ColumnKind::text && kind != ColumnKind::other;
}

bool looks_like(ColumnKind kind, std::string_view value) {
    if (is_numeric(kind))
        return number_shape(value) || is_one_of(without_sign(value), {"nan", "inf", "infinity"}) ||
               is_one_of(without_sign(value).substr(0, 2), {"0x", "0o", "0b"});
    if (is_dated(kind))
        return looks_like_date(value);
    if (kind == ColumnKind::boolean)
        return is_one_of(value, {"t", "f", "true", "false", "y", "n", "yes", "no", "on", "off", "1", "0"});
    return kind != ColumnKind::uuid || looks_like_uuid(value);
}

bool is_wordy(std::string_view value) {
    if (value.size() > max_name_size || is_null_word(value))
        return false;
    const std::size_t start = value.find_first_not_of("#_%([ ");
    return start == std::string_view::npos ? !value.empty() : is_letter(value[start]);
}

bool is_null_word(std::string_view value) {
    return is_one_of(value,
                     {"n/a",          "na",   "n.a.", "#n/a", "#na",     "<na>",   "null", "(null)",
                      "<null>",       "none", "nil",  "nan",  "nat",     "-",      "--",   "\xE2\x80\x93",
                      "\xE2\x80\x94", "?",    ".",    "\\N",  "missing", "unknown"});
}

bool is_total_label(std::string_view value) {
    if (value.ends_with(':'))
        value = trim_name(value.substr(0, value.size() - 1));
    return is_one_of(value, {"total", "totals", "grand total", "subtotal", "sub-total", "sum", "summe",
                             "gesamt", "gesamtergebnis", "totaal", "totale", "totalt", "total general",
                             "total général", "suma", "summa", "итого", "合计", "合計"});
}

bool is_unit(std::string_view value) {
    if (value.size() > 2 && value.size() <= 10 && !is_digit(value[1]) &&
        ((value.starts_with('(') && value.ends_with(')')) ||
         (value.starts_with('[') && value.ends_with(']'))))
        return true;
    return is_one_of(value, {"$",  "€",  "£",  "¥",  "%",   "usd", "eur",   "gbp",  "kg",  "g",
                             "mg", "lb", "km", "m",  "cm",  "mm",  "s",     "ms",   "min", "h",
                             "l",  "ml", "°c", "°f", "kwh", "pcs", "units", "years"});
}

bool sounds_like_name(std::string_view value, std::string_view column) {
    if (!is_wordy(value))
        return false;
    const std::vector<std::string_view> column_words = words_of(column);
    const std::vector<std::string_view> words = words_of(value);
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
        const auto is_same = [word](std::string_view other) {
            return word.size() > 1 && same_name(word, other);
        };
        return std::any_of(column_words.begin(), column_words.end(), is_same) ||
               is_one_of(word,
                         {"id",       "nr",    "no",          "num",   "number", "key",   "code",   "name",
                          "title",    "label", "description", "value", "amount", "price", "count",  "qty",
                          "quantity", "age",   "year",        "date",  "time",   "col",   "column", "field"});
    });
}

} // namespace parallel_copy::sniff
