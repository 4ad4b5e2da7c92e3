// Arithmetic on eight characters at once, shared by the decoders.
//
// Every decoder takes a field as (text, size), followed by input_padding readable bytes of garbage. It
// accepts only what the input function of every supported server accepts and stores as the same bytes. It
// declines the rest, valid or not, and leaves it to that function.
//
// A "word" holds eight characters, the first in its lowest byte. In a word of digits '0' has become 0 and
// '9' has become 9, so any larger byte was something else.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace parallel_copy::digits {

static_assert(std::endian::native == std::endian::little, "the decoders need a little-endian CPU");

inline constexpr std::size_t word_size = 8;

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Removes the digits at the start, and returns them.
constexpr std::string_view take_digits(std::string_view& text) {
    std::size_t count = 0;
    while (count < text.size() && is_digit(text[count]))
        ++count;
    const std::string_view taken(text.data(), count);
    text.remove_prefix(count);
    return taken;
}

template <class T>
inline T load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

constexpr std::uint64_t in_every_byte(std::uint8_t value) {
    return value * std::uint64_t{0x0101010101010101};
}

// The word for a literal of up to eight characters, filled up with zero bytes.
constexpr std::uint64_t word_of(const char* literal) {
    std::uint64_t word = 0;
    for (std::size_t i = 0; literal[i] != '\0'; ++i)
        word |= std::uint64_t{static_cast<unsigned char>(literal[i])} << (8 * i);
    return word;
}

inline std::uint64_t load_digits(const char* text) {
    return load<std::uint64_t>(text) ^ in_every_byte('0');
}

// Zeroes all but the first `count` (0 to 8) bytes, which turns a fraction's tail into trailing zeros.
inline std::uint64_t keep_first(std::uint64_t word, std::size_t count) {
    static constexpr std::array<std::uint64_t, word_size + 1> masks = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, ~0ULL};
    return word & masks[count];
}

// Moves the first `count` (1 to 8) bytes to the end: the garbage falls off and leading zeros come in.
inline std::uint64_t align_right(std::uint64_t word, std::size_t count) {
    return word << (8 * (word_size - count));
}

// Sets the top bit of each byte above 9: adding 0x76 lifts 10 to 0x80. A byte large enough to carry may
// flag its successor too, so only the first flag is certain.
inline std::uint64_t flag_non_digits(std::uint64_t word) {
    return ((word + in_every_byte(0x76)) | word) & in_every_byte(0x80);
}

// The index of the first byte whose top bit is set, or 8. The shift makes room for a stop bit, which
// spares a branch on zero.
inline std::size_t first_flagged(std::uint64_t flags) {
    return (static_cast<unsigned>(std::countr_zero((flags >> 1) | (1ULL << 63))) + 1) / 8;
}

inline std::size_t count_leading_digits(std::uint64_t word) {
    return first_flagged(flag_non_digits(word));
}

// The values of digits 1-4 and 5-8, in the low and the high half. Multiplying by (base << width) + 1 adds
// base times each lane to the lane above it, and the mask keeps every second sum.
inline std::uint64_t values_of_halves(std::uint64_t word) {
    const std::uint64_t pairs = ((word * ((10 << 8) + 1)) >> 8) & 0x00ff00ff00ff00ff;
    return ((pairs * ((100 << 16) + 1)) >> 16) & 0x0000ffff0000ffff;
}

inline std::uint64_t value_of(std::uint64_t word) {
    return (values_of_halves(word) * ((10000ULL << 32) + 1)) >> 32;
}

// Steps over a sign without a branch, and returns whether it was a minus. An empty field may be followed
// by a sign in the padding; `size` then wraps round to a length that no caller accepts.
inline bool take_sign(const char*& text, std::size_t& size) {
    const auto from_plus = static_cast<unsigned char>(text[0] - '+');
    constexpr unsigned minus = '-' - '+'; // a single bit
    const std::size_t sign_size = (from_plus & ~minus) == 0 ? 1 : 0;
    text += sign_size;
    size -= sign_size;
    return from_plus == minus;
}

// Whether 1 <= size <= limit.
inline bool size_within(std::size_t size, std::size_t limit) {
    return size - 1 < limit;
}

// 10^0 to 10^15, all exact in a double too.
template <class T>
inline constexpr std::array<T, 16> powers_of_ten = [] {
    std::array<T, 16> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i)
        powers[i] = powers[i - 1] * 10;
    return powers;
}();

} // namespace parallel_copy::digits
