// What stored values mean, by their logical types.
#pragma once

#include "pure/base/big_endian.hpp"
#include "pure/decode/numeric.hpp"
#include "pure/parquet/value_decoder.hpp"

#include <optional>

namespace parallel_copy::parquet {

inline constexpr std::int64_t days_before_2000 = 10'957;

inline std::uint64_t unsigned_of(const ValueType& type, Value value) {
    return type.physical == Physical::int32 ? static_cast<std::uint32_t>(value.word) : value.word;
}

// Every float is exactly a double.
double double_of(const ValueType& type, Value value);

// DuckDB writes the extremes for infinite dates and timestamps. Returns 1, -1, or 0 for a finite one.
inline int infinity_of(const ValueType& type, Value value) {
    const std::int64_t largest = type.logical == Logical::date ? INT32_MAX : INT64_MAX;
    // In nanoseconds they are ordinary times.
    return type.scale == 9 ? 0 : value.number() == largest ? 1 : value.number() == -largest ? -1 : 0;
}

// Since 1970, or for a time since midnight.
struct Moment {
    std::int64_t seconds;
    std::uint32_t nanoseconds;

    // Rounded as the server rounds the text of a time.
    std::int64_t microseconds() const;
};

Moment moment_of(const ValueType& type, Value value);

// Of a two's complement whose first byte is the highest.
inline std::string_view significant_bytes(std::string_view bytes) {
    while (bytes.size() > sizeof(std::int64_t) &&
           static_cast<signed char>(bytes[0]) == static_cast<signed char>(bytes[1]) >> 7)
        bytes.remove_prefix(1);
    return bytes;
}

// A decimal's digits as a whole number, if that has 64 bits.
inline std::optional<std::int64_t> unscaled_of(const ValueType& type, Value value) {
    if (!type.is_by_reference())
        return value.number();
    const std::string_view bytes = significant_bytes(value.bytes());
    if (bytes.size() > sizeof(std::int64_t))
        return std::nullopt;
    return bytes.empty() ? 0 : load_big_endian<std::int64_t>(bytes.data()) >> (64 - 8 * bytes.size());
}

inline constexpr std::size_t max_decimal_text = max_decimal_digits + 32;

// Returns the size, or 0 for a number of too many digits.
std::size_t write_decimal(const ValueType& type, Value value, char* out);

// Makes the server's numerics from whole numbers and a scale.
class NumericWriter {
public:
    static constexpr std::size_t room = 16;

    NumericWriter() = default;
    NumericWriter(int scale, std::int32_t typmod);

    // Writes what follows the varlena header, and returns its size. Returns 0 for a number that needs more
    // than four groups of digits, needs rounding, or does not fit.
    std::size_t write(std::int64_t unscaled, char* out) const {
        const std::uint64_t magnitude = unscaled < 0 ? 0 - static_cast<std::uint64_t>(unscaled) : unscaled;
        if (magnitude >= limit_)
            return 0;
        const std::uint64_t digits = magnitude * factor_;
        const auto upper = static_cast<std::uint32_t>(digits / 100'000'000);
        const auto lower = static_cast<std::uint32_t>(digits % 100'000'000);
        const std::uint64_t groups = upper / 10'000 | std::uint64_t{upper % 10'000} << 16 |
                                     std::uint64_t{lower / 10'000} << 32 |
                                     std::uint64_t{lower % 10'000} << 48;
        // Zero has no groups and no weight.
        const int nonzero = -static_cast<int>(groups != 0);
        const int first = std::countr_zero(groups | 1ULL << 63) / 16;
        const int last = (63 - std::countl_zero(groups | 1)) / 16;
        const std::uint64_t stripped = groups >> 16 * first;
        numeric_detail::write_header(unscaled < 0, shown_scale_, (weight_ - first) & nonzero, out);
        std::memcpy(out + numeric_detail::header_size, &stripped, sizeof(stripped));
        return numeric_detail::header_size + 2 * static_cast<std::size_t>((last - first + 1) & nonzero);
    }

private:
    std::uint64_t limit_ = 0;
    std::uint64_t factor_ = 1; // Fills up the last group.
    int weight_ = 0;           // Of the first.
    int shown_scale_ = 0;
};

} // namespace parallel_copy::parquet
