// Constants for byte shuffles, computed at compile time.
#pragma once

#include "pure/scan/field_scanner.hpp"
#include "pure/scan/kernels/masks.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace parallel_copy {

// For each 8-bit mask, the positions of its set bits: the shuffle that packs those bytes together.
inline constexpr auto packing_shuffles = [] {
    std::array<std::array<std::uint8_t, 8>, 256> shuffles{};
    for (std::size_t mask = 0; mask < shuffles.size(); ++mask) {
        std::size_t count = 0;
        for (std::uint8_t bit = 0; bit < 8; ++bit) {
            if ((mask >> bit & 1) != 0)
                shuffles[mask][count++] = bit;
        }
    }
    return shuffles;
}();

// The FieldEnd without flags for each offset in a block.
inline constexpr auto shifted_offsets = [] {
    std::array<std::uint8_t, block_size> entries{};
    for (std::size_t offset = 0; offset < entries.size(); ++offset)
        entries[offset] = static_cast<std::uint8_t>(FieldEnd::at(offset, false, false).bits);
    return entries;
}();

// UTF-8 is checked by the lookup method of Keiser and Lemire. Nearly every fault shows in three nibbles of
// two adjacent bytes. Each pattern below gets a bit, and a table for each nibble says which patterns allow
// its value, so the AND of three lookups leaves the patterns that match.
using NibbleSet = std::uint16_t;
using NibbleTable = std::array<std::uint8_t, 16>;

constexpr NibbleSet nibbles(unsigned first, unsigned last) {
    return static_cast<NibbleSet>((2U << last) - (1U << first));
}

struct BytePairPattern {
    NibbleSet first_high;
    NibbleSet first_low;
    NibbleSet second_high;
};

inline constexpr NibbleSet any_nibble = nibbles(0x0, 0xF);
inline constexpr NibbleSet continuation_nibbles = nibbles(0x8, 0xB);

inline constexpr std::array<BytePairPattern, 8> utf8_patterns = {{
    {nibbles(0xC, 0xF), any_nibble, any_nibble ^ continuation_nibbles},            // A lead byte on its own.
    {nibbles(0x0, 0x7), any_nibble, continuation_nibbles},                         // A missing lead byte.
    {nibbles(0xC, 0xC), nibbles(0x0, 0x1), any_nibble},                            // Overlong in two bytes.
    {nibbles(0xE, 0xE), nibbles(0x0, 0x0), nibbles(0x8, 0x9)},                     // Overlong in three.
    {nibbles(0xE, 0xE), nibbles(0xD, 0xD), nibbles(0xA, 0xB)},                     // A surrogate.
    {nibbles(0xF, 0xF), nibbles(0x4, 0xF), nibbles(0x9, 0xB)},                     // Beyond U+10FFFF.
    {nibbles(0xF, 0xF), nibbles(0x0, 0x0) | nibbles(0x5, 0xF), nibbles(0x8, 0x8)}, // Overlong, or beyond.
    {continuation_nibbles, any_nibble, continuation_nibbles},                      // See below.
}};

// The last pattern is no fault in itself: it must match at exactly the third and fourth bytes of characters.
inline constexpr std::uint8_t two_continuations_bit = 0x80;

constexpr NibbleTable utf8_table(NibbleSet BytePairPattern::*nibble) {
    NibbleTable table{};
    for (std::size_t value = 0; value < table.size(); ++value) {
        for (std::size_t bit = 0; bit < utf8_patterns.size(); ++bit)
            table[value] |= (utf8_patterns[bit].*nibble >> value & 1) << bit;
    }
    return table;
}

inline constexpr NibbleTable utf8_first_high = utf8_table(&BytePairPattern::first_high);
inline constexpr NibbleTable utf8_first_low = utf8_table(&BytePairPattern::first_low);
inline constexpr NibbleTable utf8_second_high = utf8_table(&BytePairPattern::second_high);

} // namespace parallel_copy
