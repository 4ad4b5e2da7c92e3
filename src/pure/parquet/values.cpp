#include "pure/parquet/values.hpp"

#include <array>
#include <cmath>

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

constexpr std::int64_t billion = 1'000'000'000;

double from_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 0x1f;
    const int fraction = bits & 0x3ff;
    const double magnitude = exponent == 0x1f ? (fraction == 0 ? INFINITY : NAN)
                             : exponent == 0  ? std::ldexp(fraction, -24)
                                              : std::ldexp(fraction + 0x400, exponent - 25);
    return bits >> 15 != 0 ? -magnitude : magnitude;
}

template <std::int64_t per_second>
Moment split(std::int64_t count) {
    const std::int64_t rest = count % per_second;
    return {count / per_second - (rest < 0 ? 1 : 0),
            static_cast<std::uint32_t>((rest < 0 ? rest + per_second : rest) * (billion / per_second))};
}

// The nanoseconds of a Julian day. Spark lets its count of microseconds wrap around on the way there, for
// times beyond the year 290,000, and so gives a negative day.
Moment from_int96(const char* bytes) {
    constexpr std::int64_t julian_1970 = 2'440'588;
    constexpr std::int64_t seconds_per_day = 86'400;
    const auto nanoseconds = digits::load<std::int64_t>(bytes);
    const std::int64_t day = digits::load<std::int32_t>(bytes + sizeof(nanoseconds));
    const std::int64_t midnight = (day - julian_1970) * seconds_per_day;
    if (midnight < INT64_MIN / 1'000'000)
        return split<1'000'000>(static_cast<std::int64_t>(std::uint64_t(midnight) * 1'000'000 +
                                                          std::uint64_t(nanoseconds / 1000)));
    Moment moment = split<billion>(nanoseconds);
    moment.seconds += midnight;
    return moment;
}

// Writes the digits of the magnitude backwards from "end". There may be zeros before the first.
char* write_digits(std::string_view bytes, bool is_negative, char* end) {
    std::array<std::uint8_t, max_decimal_digits> magnitude;
    unsigned carry = is_negative ? 1 : 0;
    for (std::size_t i = bytes.size(); i-- > 0; carry >>= 8) {
        carry += static_cast<std::uint8_t>(is_negative ? ~bytes[i] : bytes[i]);
        magnitude[i] = carry;
    }
    for (std::size_t first = 0; first < bytes.size();) {
        std::uint64_t rest = 0;
        for (std::size_t i = first; i < bytes.size(); i++) {
            rest = rest << 8 | magnitude[i];
            magnitude[i] = rest / billion;
            rest %= billion;
        }
        for (int place = 0; place < 9; place++, rest /= 10)
            *--end = static_cast<char>('0' + rest % 10);
        while (first < bytes.size() && magnitude[first] == 0)
            first++;
    }
    return end;
}

std::uint64_t power_of_ten(int exponent) {
    return exponent == 0 ? 1 : 10 * digits::powers_of_ten<std::uint64_t>[exponent - 1];
}

} // namespace

double double_of(const ValueType& type, Value value) {
    if (type.bits == 16)
        return from_half(digits::load<std::uint16_t>(value.data()));
    return type.bits == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(value.word))
                           : std::bit_cast<double>(value.word);
}

// The server reads the fraction as a double, whose last bit decides a tie.
std::int64_t Moment::microseconds() const {
    if (nanoseconds % 1000 != 500)
        return (nanoseconds + 500) / 1000;
    return static_cast<std::int64_t>(std::rint(nanoseconds / 1e9 * 1e6));
}

Moment moment_of(const ValueType& type, Value value) {
    if (type.physical == Physical::int96)
        return from_int96(value.data());
    if (type.scale == 0)
        return {value.number(), 0};
    return type.scale == 3   ? split<1000>(value.number())
           : type.scale == 6 ? split<1'000'000>(value.number())
                             : split<billion>(value.number());
}

std::size_t write_decimal(const ValueType& type, Value value, char* out) {
    constexpr std::size_t max_bytes = 416; // They hold any number of max_decimal_digits.
    const std::uint64_t swapped = __builtin_bswap64(value.word);
    const std::string_view bytes =
        type.is_by_reference() ? significant_bytes(value.bytes())
                               : std::string_view(reinterpret_cast<const char*>(&swapped), sizeof(swapped));
    if (bytes.size() > max_bytes)
        return 0;
    const bool is_negative = !bytes.empty() && static_cast<signed char>(bytes[0]) < 0;
    std::array<char, max_decimal_text> room;
    char* const end = room.data() + room.size();
    char* first = write_digits(bytes, is_negative, end);
    char* const point = end - type.scale;
    while (first >= point)
        *--first = '0';
    while (first < point - 1 && *first == '0')
        first++;

    char* next = out;
    if (is_negative)
        *next++ = '-';
    next = std::copy(first, point, next);
    if (point != end)
        *next++ = '.';
    return std::copy(point, end, next) - out;
}

NumericWriter::NumericWriter(int scale, std::int32_t typmod) {
    using namespace numeric_detail;
    constexpr int group_digits = 4;
    constexpr int all_digits = 4 * group_digits;
    const Limits limits = has_limits(typmod) ? limits_of(typmod) : Limits{scale, all_digits};
    if (limits.scale > max_scale || limits.scale < scale)
        return;
    const int filling = -scale & (group_digits - 1);
    limit_ = power_of_ten(std::clamp(limits.integer_digits + scale, 0, all_digits - filling));
    factor_ = power_of_ten(filling);
    weight_ = 3 - (scale + filling) / group_digits;
    shown_scale_ = limits.scale;
}

} // namespace parallel_copy::parquet
