// The length of a string in characters, for varchar(n) and char(n).
#pragma once

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"
#include "pure/scan/syntax.hpp"

namespace parallel_copy {

namespace characters_detail {

// Most strings are one block, so that their varying lengths cost no mispredictions.
inline constexpr std::size_t block_size = 64;
static_assert(block_size <= input_padding);

// A window of block_size bytes that starts n bytes before the middle selects the first n bytes of a block.
inline constexpr std::array<char, 2 * block_size> ones_then_zeros = [] {
    std::array<char, 2 * block_size> bytes{};
    for (std::size_t i = 0; i < block_size; ++i)
        bytes[i] = 1;
    return bytes;
}();

// Counts the bytes 10xxxxxx, which as signed bytes are those below -64, among the first `size` of a block.
inline std::size_t count_continuation_bytes(const char* block, std::size_t size) {
    using namespace vectors;
    const char* selected = ones_then_zeros.data() + block_size - size;
    Int8x16 counts{};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < block_size; i += sizeof counts)
        counts += (digits::load<Int8x16>(block + i) < -64) & digits::load<Int8x16>(selected + i);
    // The multiplication adds up all bytes in the top one.
    const auto halves = std::bit_cast<Uint64x2>(counts);
    return ((halves[0] + halves[1]) * digits::in_every_byte(1)) >> 56;
}

} // namespace characters_detail

// `text` must be valid UTF-8, and padded like any field.
inline std::size_t count_utf8_characters(const char* text, std::size_t size) {
    using namespace characters_detail;
    std::size_t characters = size;
    for (; size > block_size; text += block_size, size -= block_size)
        characters -= count_continuation_bytes(text, block_size);
    return characters - count_continuation_bytes(text, size);
}

} // namespace parallel_copy
