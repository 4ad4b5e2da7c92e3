// String helpers for writing SQL, input and reports.
#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace differential {

using Strings = std::vector<std::string>;

inline constexpr std::string_view hex_digits = "0123456789abcdef";

struct Argument {
    Argument(const char* value) : text(value) {}
    Argument(std::string value) : text(std::move(value)) {}
    template <std::integral Number>
    Argument(Number value) : text(std::to_string(value)) {}

    std::string text;
};

// Replaces each "{}" with the next argument. A braced list is evaluated left to right, unlike the
// operands of +, so random arguments give the same case with every compiler.
std::string fill(std::string_view pattern, std::initializer_list<Argument> arguments);

std::string join(const Strings& parts, std::string_view separator);
Strings split(std::string_view text, char separator);
void append(Strings& to, const Strings& more);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string zero_padded(long long number, std::size_t width);
std::string sql_literal(const std::string& text);
std::string from_hex(std::string_view hex);

// Bytes in the UTF-8 character that starts with this byte.
std::size_t utf8_length(char lead);

// Shortens text to about `limit` bytes and escapes all that is not printable ASCII.
std::string printable(std::string_view text, std::size_t limit);

} // namespace differential
