// Blocks of ASCII are narrowed whole. Any other block is converted a character at a time.
#include "pure/unpack/utf16.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t unit_size = 2;
constexpr std::size_t block_units = 16;
constexpr std::size_t block_bytes = block_units * unit_size;

constexpr bool is_surrogate(std::uint32_t unit) {
    return (unit & 0xF800) == 0xD800;
}
constexpr bool is_high_surrogate(std::uint32_t unit) {
    return (unit & 0xFC00) == 0xD800;
}
constexpr bool is_low_surrogate(std::uint32_t unit) {
    return (unit & 0xFC00) == 0xDC00;
}

template <std::endian order>
std::uint32_t read_unit(const char* bytes) {
    std::uint16_t unit = 0;
    std::memcpy(&unit, bytes, unit_size);
    return order == std::endian::native ? unit : __builtin_bswap16(unit);
}

// Writes nothing unless all of the block is ASCII. Fixed lengths and a local array let the compiler use
// vectors.
template <std::endian order>
bool narrow_ascii_block(const char* bytes, char* out) {
    constexpr int shift = order == std::endian::native ? 0 : 8;
    constexpr std::uint64_t ascii_bits = std::uint64_t{0x007F007F007F007F} << shift;
    std::uint64_t seen = 0;
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < block_bytes; offset += sizeof seen) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes + offset, sizeof word);
        seen |= word;
    }
    if ((seen & ~ascii_bits) != 0)
        return false;

    std::array<char, block_units> narrow;
    for (std::size_t index = 0; index < block_units; ++index) {
        std::uint16_t unit = 0;
        std::memcpy(&unit, bytes + index * unit_size, unit_size);
        narrow[index] = static_cast<char>(unit >> shift);
    }
    std::memcpy(out, narrow.data(), block_units);
    return true;
}

template <std::size_t size>
[[gnu::always_inline]] inline Utf16Step write_utf8(std::uint32_t code, std::span<char> output) {
    if (output.size() < size)
        return {};
    // A lead byte starts with as many ones as the sequence has bytes. Each of the others takes six bits.
    constexpr std::uint32_t lead = size == 1 ? 0 : 0xFF00 >> size;
    output[0] = static_cast<char>(lead | code >> 6 * (size - 1));
#pragma GCC unroll 3
    for (std::size_t index = 1; index < size; ++index)
        output[index] = static_cast<char>(0x80 | (code >> 6 * (size - 1 - index) & 0x3F));
    return {size == 4 ? 2 * unit_size : unit_size, size};
}

// The input has a whole unit. Does nothing if the character is incomplete or does not fit.
template <std::endian order>
Utf16Step convert_character(std::span<const char> input, bool at_eof, std::span<char> output) {
    const std::uint32_t unit = read_unit<order>(input.data());
    if (unit < 0x80)
        return write_utf8<1>(unit, output);
    if (unit < 0x800)
        return write_utf8<2>(unit, output);
    if (!is_surrogate(unit))
        return write_utf8<3>(unit, output);

    if (is_high_surrogate(unit)) {
        if (input.size() >= 2 * unit_size) {
            const std::uint32_t next = read_unit<order>(input.data() + unit_size);
            if (is_low_surrogate(next))
                return write_utf8<4>(0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF)), output);
        } else if (!at_eof) {
            return {};
        }
    }
    return write_utf8<1>(static_cast<unsigned char>(broken_unit_byte), output);
}

template <std::endian order>
Utf16Step convert(std::span<const char> input, bool at_eof, std::span<char> output) {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    while (input.size() - consumed >= unit_size) {
        if (input.size() - consumed >= block_bytes && output.size() - produced >= block_units &&
            narrow_ascii_block<order>(input.data() + consumed, output.data() + produced)) {
            consumed += block_bytes;
            produced += block_units;
            continue;
        }
        const std::size_t block_end =
            std::min(consumed + block_bytes, input.size() - input.size() % unit_size);
        while (consumed < block_end) {
            const Utf16Step character =
                convert_character<order>(input.subspan(consumed), at_eof, output.subspan(produced));
            if (character.consumed == 0)
                return {consumed, produced};
            consumed += character.consumed;
            produced += character.produced;
        }
    }
    if (at_eof && consumed < input.size() && produced < output.size()) {
        ++consumed;
        output[produced++] = broken_unit_byte;
    }
    return {consumed, produced};
}

} // namespace

Utf16Step utf16_to_utf8(std::span<const char> input, bool big_endian, bool at_eof, std::span<char> output) {
    return big_endian ? convert<std::endian::big>(input, at_eof, output)
                      : convert<std::endian::little>(input, at_eof, output);
}

std::size_t utf8_to_utf16(std::span<const char> input, bool big_endian, char* output) {
    std::size_t produced = 0;
    const auto write = [&](std::uint32_t unit) {
        output[produced++] = static_cast<char>(big_endian ? unit >> 8 : unit);
        output[produced++] = static_cast<char>(big_endian ? unit : unit >> 8);
    };
    for (std::size_t next = 0; next < input.size();) {
        const auto lead = static_cast<unsigned char>(input[next++]);
        const int ones = std::countl_one(lead);
        std::uint32_t code = lead & 0x7FU >> ones;
        for (int index = 1; index < ones && next < input.size(); ++index)
            code = code << 6 | (static_cast<unsigned char>(input[next++]) & 0x3FU);
        if (code >= 0x10000)
            write(0xD800 | (code - 0x10000) >> 10);
        write(code >= 0x10000 ? 0xDC00 | (code & 0x3FF) : code);
    }
    return produced;
}

} // namespace parallel_copy
