#include "pure/decode/number_forms.hpp"

#include "pure/base/digits.hpp"

#include <charconv>
#include <cmath>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using digits::is_digit;
using digits::take_digits;

constexpr std::array<std::string_view, 4> spaces = {" ", "\t", "\xC2\xA0", "\xE2\x80\xAF"};
constexpr std::array<std::string_view, 3> minus_signs = {"-", "−", "–"};
constexpr std::array<std::string_view, 16> currency_signs = {"$", "€", "£", "¥", "₹", "₩", "₽", "₺",
                                                             "₪", "₫", "₴", "₦", "₱", "฿", "R$",  "US$"};

// Removes one of the marks from either end.
template <class Marks>
bool take_mark(std::string_view& text, const Marks& marks) {
    for (const std::string_view mark : marks) {
        if (mark.empty() || (!text.starts_with(mark) && !text.ends_with(mark)))
            continue;
        text = text.starts_with(mark) ? text.substr(mark.size()) : text.substr(0, text.size() - mark.size());
        return true;
    }
    return false;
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

std::optional<int> exponent_of(std::string_view text) {
    if (!text.starts_with('e') && !text.starts_with('E'))
        return std::nullopt;
    text.remove_prefix(text.substr(1).starts_with('+') ? 2 : 1);
    int exponent = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
    return error == std::errc() && end == text.end() ? std::optional(exponent) : std::nullopt;
}

} // namespace

std::string_view without_spaces(std::string_view text) {
    const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
    while (!text.empty() && !(is_visible(text.front()) && is_visible(text.back())) &&
           take_mark(text, spaces)) {
    }
    return text;
}

BareNumber undress_number(std::string_view text, std::string_view local_currency) {
    BareNumber number;
    bool has_sign = false;
    bool has_currency = false;
    while (!(text = without_spaces(text)).empty() && !(is_digit(text.front()) && is_digit(text.back()))) {
        if (!has_sign && text.starts_with('(') && text.ends_with(')')) {
            text = text.substr(1, text.size() - 2);
            has_sign = number.is_negative = true;
        } else if (!has_sign && take_mark(text, minus_signs)) {
            has_sign = number.is_negative = true;
        } else if (!has_sign && text.starts_with('+')) {
            text.remove_prefix(1);
            has_sign = true;
        } else if (has_currency ||
                   !(take_mark(text, std::array{local_currency}) || take_mark(text, currency_signs))) {
            break;
        } else {
            has_currency = true;
        }
    }
    number.digits = text;
    return number;
}

std::optional<NumberShape> number_shape(std::string_view digits) {
    std::string_view rest = digits;
    const std::string_view first = take_digits(rest);
    NumberShape shape;
    if (!rest.empty() && !first.empty() && first.size() <= 3 && first[0] != '0') {
        for (const std::string_view mark : group_marks) {
            const std::size_t groups = rest.starts_with(mark) ? take_groups(rest, mark, first.size()) : 0;
            if (groups == 0)
                continue;
            const bool may_be_decimal = mark == "," || mark == ".";
            if (groups == 1 && may_be_decimal && !rest.starts_with(other_mark(mark[0]))) {
                (rest.empty() ? shape.either : shape.decimal) = mark[0];
                shape.has_fraction = !digits.ends_with("000");
            } else {
                shape.thousands = mark;
                shape.decimal = may_be_decimal ? other_mark(mark[0]) : '\0';
            }
            break;
        }
    }
    std::string_view fraction;
    if (rest.starts_with('.') || rest.starts_with(',')) {
        shape.decimal = rest[0];
        rest.remove_prefix(1);
        fraction = take_digits(rest);
        shape.has_fraction = fraction.find_first_not_of('0') != std::string_view::npos;
    }
    if ((first.empty() && fraction.empty()) || (!rest.empty() && !exponent_of(rest)))
        return std::nullopt;
    return shape;
}

std::optional<Amount> amount_of(std::string_view text, char decimal) {
    const BareNumber number = undress_number(text);
    const std::optional<NumberShape> shape = number_shape(number.digits);
    if (!shape)
        return std::nullopt;
    const char point = shape->either == decimal ? decimal : shape->decimal;
    const std::string_view mantissa = number.digits.substr(0, number.digits.find_first_of("eE"));
    double units = 0;
    double places = 0;
    bool is_in_fraction = false;
    for (const char c : mantissa) {
        is_in_fraction |= c == point;
        units = is_digit(c) ? units * 10 + (c - '0') : units;
        places += is_digit(c) && is_in_fraction ? 1 : 0;
    }
    const double place =
        std::pow(10, exponent_of(number.digits.substr(mantissa.size())).value_or(0) - places);
    return Amount{(number.is_negative ? -units : units) * place, place};
}

} // namespace parallel_copy
