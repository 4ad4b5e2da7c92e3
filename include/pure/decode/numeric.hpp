// Text and the binary format to numeric.
//
// A stored numeric is a header and "groups": 16-bit digits in base 10000, most significant first, without
// zeros at either end. Its weight is the power of 10000 that the first group counts, and its scale is the
// number of decimal places shown. Only the two-byte header is written here, which the server uses whenever
// scale and weight fit it.
#pragma once

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"

#include <algorithm>

namespace parallel_copy {

inline constexpr std::size_t max_numeric_size = 64;

namespace numeric_detail {

inline constexpr int max_scale = 63;
inline constexpr int min_weight = -64;
inline constexpr int max_weight = 63;
inline constexpr std::size_t header_size = 2;

// What numeric(precision, scale) demands of a value.
struct Limits {
    int scale;          // a negative scale reads as one above max_scale
    int integer_digits; // negative when the scale exceeds the precision
};

// A typmod is 4 more than the precision in the high half and an 11-bit scale in the low half.
inline constexpr std::int32_t typmod_bias = 4;

inline bool has_limits(std::int32_t typmod) {
    return typmod >= typmod_bias;
}

inline Limits limits_of(std::int32_t typmod) {
    const int packed = typmod - typmod_bias;
    const int scale = packed & 0x7ff;
    return {scale, (packed >> 16) - scale};
}

// From the top: the bits 10, the sign, six bits of scale and seven of weight.
inline void write_header(bool negative, int scale, int weight, char* out) {
    const auto header = static_cast<std::uint16_t>(0x8000 | (static_cast<int>(negative) << 13) |
                                                   (scale << 7) | (weight & 0x7f));
    std::memcpy(out, &header, sizeof header);
}

// The two groups of a word of digits, in the order in which they are stored.
inline std::uint32_t groups_of(std::uint64_t word) {
    const std::uint64_t halves = digits::values_of_halves(word);
    return static_cast<std::uint32_t>(halves | (halves >> 16));
}

// The same for two words at once.
[[gnu::always_inline]] inline std::uint64_t groups_of(std::uint64_t first, std::uint64_t second) {
    using namespace vectors;
    const auto digits = std::bit_cast<Uint16x8>(Uint64x2{first, second});
    const Uint16x8 pairs = (digits * ((10 << 8) + 1)) >> 8;
    const auto groups = std::bit_cast<Uint32x4>(pairs * 100) + (std::bit_cast<Uint32x4>(pairs) >> 16);
    return std::bit_cast<std::uint64_t>(__builtin_convertvector(groups, Uint16x4));
}

// Stores four groups, of which the first has weight 1. Zero has no groups, no weight and no sign; it is
// common in some columns, so it is told apart with masks instead of a branch.
inline std::size_t write_four_groups(std::uint64_t groups, bool negative, int scale, char* out) {
    const int nonzero = -static_cast<int>(groups != 0);
    const int first = std::countr_zero(groups | (1ULL << 63)) / 16;
    const int last = (63 - std::countl_zero(groups | 1)) / 16;
    const std::uint64_t stripped = groups >> (16 * first);
    write_header((static_cast<int>(negative) & nonzero) != 0, scale, (1 - first) & nonzero, out);
    std::memcpy(out + header_size, &stripped, sizeof stripped);
    return header_size + 2 * static_cast<std::size_t>((last - first + 1) & nonzero);
}

// decode_numeric for what its inline part leaves: more digits, an exponent, or rounding. The sign is gone.
std::size_t decode_any(const char* text, std::size_t size, bool negative, std::int32_t typmod, char* out);

} // namespace numeric_detail

// Accepts a decimal with optional sign, point and exponent, and up to 56 digits on either side of the point,
// and rounds it to the typmod's scale (0 to 63). Writes what follows the varlena header to `out`, which needs
// no alignment but max_numeric_size + 16 writable bytes. Returns the size written, or 0 to decline.
[[gnu::always_inline]] inline std::size_t decode_numeric(const char* text, std::size_t size,
                                                         std::int32_t typmod, char* out) {
    using namespace digits;
    using namespace numeric_detail;

    // Up to eight digits on either side of the point make four groups, which fit one register.
    const bool negative = take_sign(text, size);
    const std::uint64_t first_word = load_digits(text);
    const Limits limits = limits_of(typmod);

    // Most values show just their column's scale. Then no step has to wait for a search for the point.
    std::size_t fraction_size = limits.scale;
    std::size_t integer_size = size - fraction_size - 1;
    if (fraction_size > word_size || !size_within(integer_size, word_size) || text[integer_size] != '.') {
        integer_size = std::min(count_leading_digits(first_word), size);
        fraction_size = size - std::min(integer_size + 1, size);
        const bool lacks_point = keep_first(static_cast<unsigned char>(text[integer_size] ^ '.'),
                                            integer_size < size ? 1 : 0) != 0;
        if (integer_size == 0 || lacks_point || fraction_size > word_size ||
            (has_limits(typmod) &&
             (static_cast<int>(fraction_size) > limits.scale || limits.scale > max_scale))) [[unlikely]]
            return decode_any(text, size, negative, typmod, out);
    }

    const std::uint64_t integer = align_right(first_word, integer_size);
    const std::uint64_t fraction = keep_first(load_digits(text + integer_size + 1), fraction_size);
    if ((flag_non_digits(integer) | flag_non_digits(fraction)) != 0) [[unlikely]]
        return decode_any(text, size, negative, typmod, out);

    // The zero of "0.5" takes up no precision.
    if (has_limits(typmod) && static_cast<int>(integer_size) > limits.integer_digits &&
        static_cast<int>(integer_size) - static_cast<int>(text[0] == '0') > limits.integer_digits)
        [[unlikely]]
        return decode_any(text, size, negative, typmod, out);
    const int scale = has_limits(typmod) ? limits.scale : static_cast<int>(fraction_size);
    return write_four_groups(groups_of(integer, fraction), negative, scale, out);
}

// The value of what decode_numeric() has written, roughly.
inline double approximate_numeric(const char* stored, std::size_t size) {
    using namespace numeric_detail;
    static constexpr auto powers = [] {
        std::array<double, max_weight - min_weight + 1> table{}; // By the seven bits of a weight.
        table[0] = 1;
        for (int weight = 1; weight <= -min_weight; ++weight) {
            table[weight & max_weight] = weight <= max_weight ? table[weight - 1] * 1e4 : 1;
            table[table.size() - weight] = table[(table.size() - weight + 1) % table.size()] / 1e4;
        }
        return table;
    }();
    const auto header = digits::load<std::uint16_t>(stored);
    const std::uint64_t groups = digits::keep_first(digits::load<std::uint64_t>(stored + header_size),
                                                    std::min(size - header_size, digits::word_size));
    const std::uint64_t pairs = (groups & 0x0000ffff0000ffff) * 10'000 + (groups >> 16 & 0x0000ffff0000ffff);
    const auto units = static_cast<std::int64_t>((pairs & 0xffffffff) * 100'000'000 + (pairs >> 32));
    return static_cast<double>((header & 0x2000) != 0 ? -units : units) * powers[(header - 3) & 0x7f];
}

// As decode_numeric(), for a field in the binary format. Declines NaN and the infinities.
std::size_t receive_numeric(const char* field, std::size_t size, std::int32_t typmod, char* out);

} // namespace parallel_copy
