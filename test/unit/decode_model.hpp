// What each decoder should accept and produce, worked out a character at a time. Declining is std::nullopt.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace parallel_copy::decode_model {

class Cursor {
public:
    explicit Cursor(std::string_view text) : rest_(text) {}

    [[nodiscard]] bool at_end() const { return rest_.empty(); }

    bool take(char wanted) {
        const bool found = rest_.starts_with(wanted);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    // Returns whether the sign was a minus.
    bool take_sign() { return !take('+') && take('-'); }

    std::string take_digits() {
        std::string digits(rest_.substr(0, rest_.find_first_not_of("0123456789")));
        rest_.remove_prefix(digits.size());
        return digits;
    }

    // Exactly `width` digits.
    bool take_number(std::size_t width, int limit, int& value) {
        const std::string digits = take_digits();
        value = digits.size() == width ? std::stoi(digits) : limit + 1;
        return value <= limit;
    }

private:
    std::string_view rest_;
};

template <class Int>
std::optional<Int> integer(std::string_view text) {
    Cursor cursor(text);
    const bool negative = cursor.take_sign();
    const std::string digits = cursor.take_digits();
    if (!cursor.at_end() || digits.empty() || digits.size() > 19)
        return std::nullopt;
    const __int128 value = static_cast<__int128>(std::stoull(digits)) * (negative ? -1 : 1);
    if (value < std::numeric_limits<Int>::min() || value > std::numeric_limits<Int>::max())
        return std::nullopt;
    return static_cast<Int>(value);
}

inline std::string lower_case(std::string_view text) {
    std::string lowered;
    for (const char c : text)
        lowered += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lowered;
}

inline std::optional<bool> boolean(std::string_view text) {
    const std::string word = lower_case(text);
    if (word == "t" || word == "true" || word == "y" || word == "yes" || word == "on" || word == "1")
        return true;
    if (word == "f" || word == "false" || word == "n" || word == "no" || word == "off" || word == "0")
        return false;
    return std::nullopt;
}

struct Decimal {
    bool negative = false;
    std::string integer;
    std::string fraction;
    std::string exponent = "0";
};

inline std::optional<Decimal> split_decimal(std::string_view text) {
    Cursor cursor(text);
    Decimal parts;
    parts.negative = cursor.take_sign();
    parts.integer = cursor.take_digits();
    if (cursor.take('.'))
        parts.fraction = cursor.take_digits();
    if (cursor.take('e') || cursor.take('E')) {
        parts.exponent = cursor.take_sign() ? "-" : "+";
        parts.exponent += cursor.take_digits();
        if (parts.exponent.size() == 1)
            return std::nullopt;
    }
    if (!cursor.at_end() || (parts.integer.empty() && parts.fraction.empty()))
        return std::nullopt;
    return parts;
}

// The bits of the value, so that the sign of zero counts.
template <class Float>
std::optional<std::uint64_t> floating(std::string_view text) {
    const auto parts = split_decimal(text);
    if (!parts || text.size() - text.find_first_not_of("+-") > 128)
        return std::nullopt;
    const std::string terminated(text);
    const double value = sizeof(Float) == sizeof(float) ? std::strtof(terminated.c_str(), nullptr)
                                                        : std::strtod(terminated.c_str(), nullptr);
    const bool zero = (parts->integer + parts->fraction).find_first_not_of('0') == std::string::npos;
    if (!zero && !std::isnormal(static_cast<Float>(value)))
        return std::nullopt;
    return std::bit_cast<std::uint64_t>(value);
}

constexpr std::int32_t numeric_typmod(int precision, int scale) {
    return (precision << 16) + (scale & 0x7ff) + 4;
}

inline std::string bytes_of(const std::vector<std::uint16_t>& words) {
    return {reinterpret_cast<const char*>(words.data()), 2 * words.size()};
}

// Stores `digits`, of which `point` stand before the decimal point. It may lie outside them.
inline std::optional<std::string> store_numeric(bool negative, std::string digits, int point, int scale,
                                                std::int32_t typmod) {
    if (typmod >= 4)
        scale = (typmod - 4) & 0x7ff;
    if (scale > 63)
        return std::nullopt;

    // Pad with zeros until the point and the rounding digit lie inside, the point between two groups.
    const int front = std::max(4 - point, 4) + (4 - std::max(point, 0) % 4);
    digits.insert(0, front, '0');
    point += front;
    digits.resize(point + scale + 1, '0');
    bool carry = digits.back() >= '5';
    digits.pop_back();
    for (auto digit = digits.rbegin(); carry; ++digit) {
        carry = *digit == '9';
        *digit = carry ? '0' : static_cast<char>(*digit + 1);
    }
    digits.append(3, '0');

    const auto header = static_cast<std::uint16_t>(0x8000 + scale * 0x80);
    if (digits.find_first_not_of('0') == std::string::npos)
        return bytes_of({header});
    const auto first = static_cast<int>(digits.find_first_not_of('0'));
    const int weight = point / 4 - 1 - first / 4;
    if (weight > 63 || (typmod >= 4 && point - first > ((typmod - 4) >> 16) - scale))
        return std::nullopt;

    std::vector words = {static_cast<std::uint16_t>(header + (negative ? 0x2000 : 0) + (weight + 128) % 128)};
    for (std::size_t i = first - first % 4; i <= digits.find_last_not_of('0'); i += 4)
        words.push_back(static_cast<std::uint16_t>(std::stoi(digits.substr(i, 4))));
    return bytes_of(words);
}

inline std::optional<std::string> numeric(std::string_view text, std::int32_t typmod) {
    const auto parts = split_decimal(text);
    if (!parts || parts->integer.size() > 56 || parts->fraction.size() > 56)
        return std::nullopt;
    const auto exponent = integer<std::int16_t>(parts->exponent);
    if (!exponent || std::abs(*exponent) > 255)
        return std::nullopt;
    return store_numeric(parts->negative, parts->integer + parts->fraction,
                         static_cast<int>(parts->integer.size()) + *exponent,
                         std::max(static_cast<int>(parts->fraction.size()) - *exponent, 0), typmod);
}

inline std::optional<std::string> binary_numeric(std::string_view field, std::int32_t typmod) {
    std::vector<int> words;
    for (std::size_t i = 0; i + 1 < field.size(); i += 2)
        words.push_back(static_cast<unsigned char>(field[i]) * 256 +
                        static_cast<unsigned char>(field[i + 1]));
    if (words.size() < 4 || words[0] > 30 || field.size() != 8 + 2 * static_cast<std::size_t>(words[0]) ||
        (words[2] != 0 && words[2] != 0x4000) || words[3] > 0x3fff)
        return std::nullopt;

    std::string digits;
    for (std::size_t i = 4; i < words.size(); ++i) {
        if (words[i] > 9999)
            return std::nullopt;
        digits += std::to_string(10000 + words[i]).substr(1);
    }
    // Only zeros that fill up the last group may lie beyond the scale.
    const int point = 4 * (static_cast<std::int16_t>(words[1]) + 1);
    const int hidden = static_cast<int>(digits.size()) - point - words[3];
    if (!digits.empty() && hidden > 0 && (hidden > 3 || !digits.ends_with(std::string(hidden, '0'))))
        return std::nullopt;
    return store_numeric(words[2] != 0, digits, point, words[3], typmod);
}

inline std::optional<std::int32_t> take_date(Cursor& cursor) {
    int year = 0;
    int month = 0;
    int day = 0;
    if (!cursor.take_number(4, 9999, year) || !cursor.take('-') || !cursor.take_number(2, 12, month) ||
        !cursor.take('-') || !cursor.take_number(2, 31, day))
        return std::nullopt;
    const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
    if (year == 0 || !date.ok())
        return std::nullopt;
    return (std::chrono::sys_days(date) - std::chrono::sys_days(std::chrono::year(2000) / 1 / 1)).count();
}

inline std::optional<std::int32_t> date(std::string_view text) {
    Cursor cursor(text);
    const auto days = take_date(cursor);
    return cursor.at_end() ? days : std::nullopt;
}

inline std::optional<std::int64_t> take_time_of_day(Cursor& cursor) {
    int hour = 0;
    int minute = 0;
    int second = 0;
    std::int64_t microseconds = 0;
    if (!cursor.take_number(2, 23, hour) || !cursor.take(':') || !cursor.take_number(2, 59, minute))
        return std::nullopt;
    if (cursor.take(':')) {
        if (!cursor.take_number(2, 59, second))
            return std::nullopt;
        if (cursor.take('.')) {
            const std::string digits = cursor.take_digits();
            microseconds = std::llrint(std::strtod(("0." + digits).c_str(), nullptr) * 1e6);
            if (digits.empty() || digits.size() > 15 || microseconds == 1'000'000)
                return std::nullopt;
        }
    }
    return ((hour * 60 + minute) * 60 + second) * 1'000'000LL + microseconds;
}

inline std::optional<std::int32_t> take_offset(Cursor& cursor) {
    cursor.take(' ');
    const bool west = cursor.take('-');
    if (!west && !cursor.take('+'))
        return std::nullopt;
    const std::string digits = cursor.take_digits();
    if (digits.size() != 2 && digits.size() != 4)
        return std::nullopt;
    const int hour = std::stoi(digits.substr(0, 2));
    int minute = digits.size() == 4 ? std::stoi(digits.substr(2)) : 0;
    int second = 0;
    if (digits.size() == 2 && cursor.take(':') &&
        (!cursor.take_number(2, 59, minute) || (cursor.take(':') && !cursor.take_number(2, 59, second))))
        return std::nullopt;
    if (hour > 15 || minute > 59)
        return std::nullopt;
    return ((hour * 60 + minute) * 60 + second) * (west ? -1 : 1);
}

// The members of ParsedTimestamp, in a form that can be compared and printed.
using Timestamp = std::tuple<std::int64_t, std::int32_t, bool, bool, bool>;

inline std::optional<Timestamp> timestamp(std::string_view text) {
    Cursor cursor(text);
    const auto days = take_date(cursor);
    if (!days)
        return std::nullopt;
    const std::int64_t midnight = *days * 86'400'000'000;
    if (cursor.at_end())
        return Timestamp{midnight, 0, false, false, false};

    const bool t_separator = cursor.take('T');
    const auto time = t_separator || cursor.take(' ') ? take_time_of_day(cursor) : std::nullopt;
    if (!time)
        return std::nullopt;
    const bool has_offset = !cursor.at_end();
    const bool zulu = cursor.take('Z');
    const auto offset = has_offset && !zulu ? take_offset(cursor) : 0;
    if (!offset || !cursor.at_end())
        return std::nullopt;
    return Timestamp{midnight + *time, *offset, has_offset, zulu, t_separator};
}

inline std::optional<std::string> uuid(std::string_view text) {
    std::string digits = lower_case(text);
    if (digits.size() == 36) {
        for (const std::size_t hyphen : {23, 18, 13, 8})
            digits.erase(hyphen, digits[hyphen] == '-' ? 1 : 0);
    }
    if (digits.size() != 32 || digits.find_first_not_of("0123456789abcdef") != std::string::npos)
        return std::nullopt;
    std::string bytes;
    for (std::size_t i = 0; i < digits.size(); i += 2)
        bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
    return bytes;
}

inline std::size_t characters(std::string_view text) {
    return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

} // namespace parallel_copy::decode_model
