// Text to uuid.
#pragma once

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"

namespace parallel_copy {

namespace uuid_detail {

// Writes the eight bytes that 16 hexadecimal digits spell. Returns all ones in the lanes that held a digit.
inline vectors::Uint64x2 decode_half(vectors::Uint8x16 characters, unsigned char* out) {
    using namespace vectors;
    const auto is_digit = std::bit_cast<Uint8x16>(characters - '0' < 10);
    const auto is_letter = std::bit_cast<Uint8x16>((characters | 0x20) - 'a' < 6);
    // 'a' and 'A' both end in the bits 0001, nine short of their value.
    const auto pairs = std::bit_cast<Uint16x8>((characters & 0x0f) + (is_letter & 9));
    const auto bytes = __builtin_convertvector((pairs << 4) | (pairs >> 8), Uint8x8);
    std::memcpy(out, &bytes, sizeof bytes);
    return std::bit_cast<Uint64x2>(is_digit | is_letter);
}

} // namespace uuid_detail

// Accepts 32 hexadecimal digits, alone or hyphenated as 8-4-4-4-12. May write to `out16` when it declines.
inline bool decode_uuid(const char* text, std::size_t size, unsigned char* out16) {
    using namespace vectors;
    const auto four_at = [text](std::size_t offset) { return digits::load<std::uint32_t>(text + offset); };

    Uint8x16 first;
    Uint8x16 second;
    if (size == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-') {
        first = std::bit_cast<Uint8x16>(Uint32x4{four_at(0), four_at(4), four_at(9), four_at(14)});
        second = std::bit_cast<Uint8x16>(Uint32x4{four_at(19), four_at(24), four_at(28), four_at(32)});
    } else if (size == 32) {
        first = digits::load<Uint8x16>(text);
        second = digits::load<Uint8x16>(text + 16);
    } else {
        return false;
    }
    const Uint64x2 valid =
        uuid_detail::decode_half(first, out16) & uuid_detail::decode_half(second, out16 + 8);
    return (valid[0] & valid[1]) == ~0ULL;
}

} // namespace parallel_copy
