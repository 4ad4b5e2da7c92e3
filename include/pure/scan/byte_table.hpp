// Converts text from an encoding of single bytes. ASCII stays as it is, and NUL is refused.
#pragma once

#include "pure/scan/kernel.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

struct ByteTable {
    static constexpr std::size_t max_growth = 3;

    struct Character {
        std::array<char, max_growth> bytes;
        std::uint8_t size; // 0 for a byte that is refused.
    };

    // It refuses all bytes beyond ASCII at first.
    ByteTable();
    // Returns false unless the text suits a table, which then leaves the ends of rows and fields as they are:
    // ASCII must stand for itself, and for nothing else.
    bool define(std::uint8_t byte, std::string_view text);

    const Character& operator[](char byte) const { return characters[static_cast<std::uint8_t>(byte)]; }

    // The room that converting so many bytes needs, and the reverse.
    static constexpr std::size_t room_for(std::size_t size) { return size * max_growth + 1; }
    static constexpr std::size_t fitting(std::size_t room) { return (room - 1) / max_growth; }

    std::array<Character, 256> characters{};
    // Bit h of entry l is set if the byte 0x80 + 16 * h + l is refused.
    std::array<std::uint8_t, 16> refused_by_low_nibble{};
};

// Neither of these needs padding after the data.

// The offset of the first byte that the table refuses, or else the size.
std::size_t convertible_prefix(const ByteTable& table, const char* data, std::size_t size, Kernel kernel);
// The table must refuse none of the data. Returns the size of the text.
std::size_t convert_bytes(const ByteTable& table, const char* data, std::size_t size, char* out,
                          Kernel kernel);

} // namespace parallel_copy
