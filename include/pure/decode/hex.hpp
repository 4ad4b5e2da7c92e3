// Hexadecimal digits to bytes, as in the text of a bytea.
#pragma once

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"

namespace parallel_copy {

// Accepts pairs of digits in either case. Writes size / 2 bytes, and up to 8 more.
inline bool decode_hex(const char* text, std::size_t size, char* out) {
    using namespace vectors;
    constexpr Uint8x16 lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Int8x16 faults{};
    for (std::size_t done = 0; done < size; done += sizeof lanes) {
        const auto characters = digits::load<Uint8x16>(text + done);
        const Int8x16 is_digit = characters - '0' < 10;
        const Int8x16 is_letter = (characters | 0x20) - 'a' < 6;
        const auto wanted =
            static_cast<std::uint8_t>(size - done < sizeof lanes ? size - done : sizeof lanes);
        faults |= ~(is_digit | is_letter) & (lanes < wanted);

        const auto pairs =
            std::bit_cast<Uint16x8>((characters & 0x0f) + (std::bit_cast<Uint8x16>(is_letter) & 9));
        const auto bytes = __builtin_convertvector(pairs << 4 | pairs >> 8, Uint8x8);
        std::memcpy(out + done / 2, &bytes, sizeof bytes);
    }
    const auto halves = std::bit_cast<Uint64x2>(faults);
    return size % 2 == 0 && (halves[0] | halves[1]) == 0;
}

} // namespace parallel_copy
