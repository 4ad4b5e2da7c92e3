// Text to real and double precision.
#pragma once

#include "pure/base/digits.hpp"

namespace parallel_copy {

namespace floating_detail {

// Up to eight characters of a decimal, read as an integer.
struct Piece {
    std::uint64_t value;
    std::size_t fraction_digits;
    bool has_point;
    bool valid;
};

// `word` is right-aligned, and may hold one decimal point.
[[gnu::always_inline]] inline Piece read_piece(std::uint64_t word) {
    using namespace digits;
    const std::uint64_t flags = flag_non_digits(word);
    const std::uint64_t any = flags != 0 ? ~0ULL : 0;
    // Take the first non-digit for the point. The digits before it move up one byte and cover it.
    const std::uint64_t marker = (flags & -flags) >> 7;
    const std::uint64_t before = (marker - 1) & any;
    const std::uint64_t blanked = word ^ (marker * ('.' ^ '0'));
    const std::uint64_t joined = ((blanked & before) << 8) | (blanked & ~before);
    const bool valid = (flag_non_digits(blanked) | (blanked & (marker * 0xff))) == 0;
    const auto point_bit = static_cast<std::size_t>(std::countr_zero(flags | (1ULL << 63)));
    return {value_of(joined), (63 - point_bit) / 8, flags != 0, valid};
}

// Reads an unsigned decimal of up to 16 characters. With a point it has at most 15 digits, so both they and
// the power of ten are exact in a double, and the division rounds once, as strtod does. Without a point
// only the conversion rounds.
[[gnu::always_inline]] inline bool read_short_decimal(const char* text, std::size_t size, double& out) {
    using namespace digits;
    if (size_within(size, word_size)) {
        const Piece piece = read_piece(align_right(load_digits(text), size));
        out = static_cast<double>(static_cast<std::int64_t>(piece.value)) /
              powers_of_ten<double>[piece.fraction_digits];
        return piece.valid && size > (piece.has_point ? 1U : 0U);
    }
    if (size_within(size, 2 * word_size)) {
        const Piece high = read_piece(align_right(load_digits(text), size - word_size));
        const Piece low = read_piece(load_digits(text + size - word_size));
        const std::uint64_t value = high.value * (low.has_point ? 10'000'000 : 100'000'000) + low.value;
        const std::size_t scale = high.has_point ? high.fraction_digits + word_size : low.fraction_digits;
        out = static_cast<double>(static_cast<std::int64_t>(value)) / powers_of_ten<double>[scale];
        return high.valid && low.valid && !(high.has_point && low.has_point);
    }
    return false;
}

// Rounding to double and then to float equals rounding to float, unless the double lands exactly between
// two floats: of the 29 bits that a float lacks, only the first is set.
inline bool halfway_between_floats(double value) {
    constexpr std::uint64_t first_dropped_bit = 1ULL << 28;
    return (std::bit_cast<std::uint64_t>(value) & (2 * first_dropped_bit - 1)) == first_dropped_bit;
}

// Read an unsigned decimal of any form.
bool read_any_decimal(const char* text, std::size_t size, double& out);
bool read_any_decimal(const char* text, std::size_t size, float& out);

} // namespace floating_detail

// Both accept a decimal with optional sign, point and exponent, whose value is zero or a normal number.
[[gnu::always_inline]] inline bool decode_float(const char* text, std::size_t size, double& out) {
    using namespace floating_detail;
    const std::uint64_t sign_bit = digits::take_sign(text, size) ? 1 : 0;
    double magnitude = 0;
    if (!read_short_decimal(text, size, magnitude) && !read_any_decimal(text, size, magnitude))
        return false;
    out = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | (sign_bit << 63));
    return true;
}

[[gnu::always_inline]] inline bool decode_float(const char* text, std::size_t size, float& out) {
    using namespace floating_detail;
    const std::uint32_t sign_bit = digits::take_sign(text, size) ? 1 : 0;
    double wide = 0;
    float magnitude = 0;
    if (read_short_decimal(text, size, wide) && !halfway_between_floats(wide))
        magnitude = static_cast<float>(wide);
    else if (!read_any_decimal(text, size, magnitude))
        return false;
    out = std::bit_cast<float>(std::bit_cast<std::uint32_t>(magnitude) | (sign_bit << 31));
    return true;
}

} // namespace parallel_copy
