// Turns UTF-16 into UTF-8.
#pragma once

#include <cstddef>
#include <span>

namespace parallel_copy {

// No sequence of UTF-8 holds this byte, so it cannot join its neighbours.
inline constexpr char broken_unit_byte = '\xFF';

struct Utf16Step {
    std::size_t consumed = 0;
    std::size_t produced = 0;
};

// Converts the whole characters that fit. A lone surrogate, and an odd byte at the end, become
// broken_unit_byte, so that they are reported with their line like any others. Before EOF, up to three bytes
// of an incomplete character are left unconsumed. Four bytes of output hold any character.
Utf16Step utf16_to_utf8(std::span<const char> input, bool big_endian, bool at_eof, std::span<char> output);

// The way back, for whole and valid characters. The output needs twice the room. Returns its size.
std::size_t utf8_to_utf16(std::span<const char> input, bool big_endian, char* output);

} // namespace parallel_copy
