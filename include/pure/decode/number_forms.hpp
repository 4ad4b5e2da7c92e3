// Numbers as reports and spreadsheets show them.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace parallel_copy {

// Without the spaces, tabs and no-break spaces around it.
std::string_view without_spaces(std::string_view text);

struct BareNumber {
    std::string_view digits; // With their separators and exponent. They need not be a number.
    bool is_negative = false;
};

// Takes off one currency sign, and one sign or pair of parentheses. Beyond ASCII it knows only UTF-8.
BareNumber undress_number(std::string_view text, std::string_view local_currency = {});

// After the comma and the point come the space, the no-break and narrow no-break spaces, and two apostrophes.
inline constexpr std::array<std::string_view, 7> group_marks = {
    ",", ".", " ", "\xC2\xA0", "\xE2\x80\xAF", "'", "\xE2\x80\x99"};

constexpr char other_mark(char mark) {
    return mark == ',' ? '.' : ',';
}

struct NumberShape {
    char decimal = '\0';        // Also where only the groups show it, as in 1.234.567.
    bool has_fraction = false;  // Other than zeros.
    std::string_view thousands; // One of group_marks.
    char either = '\0';         // The only mark, if it may be of either kind, as in 1,234.
};

// Of a number without its sign.
std::optional<NumberShape> number_shape(std::string_view digits);

inline bool is_number(std::string_view text) {
    return number_shape(undress_number(text).digits).has_value();
}

struct Amount {
    double value = 0;
    double last_place = 1; // What its last digit counts.
};

// Roughly, for comparing sums. `decimal` settles a mark that may be of either kind.
std::optional<Amount> amount_of(std::string_view text, char decimal);

} // namespace parallel_copy
