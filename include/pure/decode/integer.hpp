// Text to smallint, integer and bigint.
#pragma once

#include "pure/base/digits.hpp"

#include <limits>
#include <type_traits>

namespace parallel_copy {

namespace integer_detail {

// As many as the largest bigint has, and too few to overflow 64 unsigned bits.
inline constexpr std::size_t max_digits = 19;

[[gnu::always_inline]] inline bool read_magnitude(const char* text, std::size_t size,
                                                  std::uint64_t& magnitude) {
    using namespace digits;
    constexpr std::uint64_t word_base = 100'000'000;

    if (size_within(size, word_size)) {
        const std::uint64_t word = align_right(load_digits(text), size);
        magnitude = value_of(word);
        return flag_non_digits(word) == 0;
    }
    if (size_within(size, 2 * word_size)) {
        const std::uint64_t high = align_right(load_digits(text), size - word_size);
        const std::uint64_t low = load_digits(text + size - word_size);
        magnitude = value_of(high) * word_base + value_of(low);
        return (flag_non_digits(high) | flag_non_digits(low)) == 0;
    }
    if (size_within(size, max_digits)) {
        const std::uint64_t high = align_right(load_digits(text), size - 2 * word_size);
        const std::uint64_t middle = load_digits(text + size - 2 * word_size);
        const std::uint64_t low = load_digits(text + size - word_size);
        magnitude = (value_of(high) * word_base + value_of(middle)) * word_base + value_of(low);
        return (flag_non_digits(high) | flag_non_digits(middle) | flag_non_digits(low)) == 0;
    }
    return false;
}

} // namespace integer_detail

// Accepts an optional sign and 1 to 19 decimal digits whose value fits Int.
template <class Int>
[[gnu::always_inline]] inline bool decode_integer(const char* text, std::size_t size, Int& out) {
    static_assert(std::is_integral_v<Int> && std::is_signed_v<Int>);

    const std::uint64_t negative = digits::take_sign(text, size) ? 1 : 0;
    std::uint64_t magnitude = 0;
    if (!integer_detail::read_magnitude(text, size, magnitude) ||
        magnitude > std::uint64_t{std::numeric_limits<Int>::max()} + negative) [[unlikely]]
        return false;
    // Two's complement, so that mixed signs cost no mispredictions.
    out = static_cast<Int>((magnitude ^ -negative) + negative);
    return true;
}

} // namespace parallel_copy
