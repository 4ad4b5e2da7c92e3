// Arithmetic on masks that hold one bit for each of 64 bytes, the first byte in the lowest bit.
#pragma once

#include "pure/scan/syntax.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>

namespace parallel_copy {

using Mask = std::uint64_t;

inline constexpr std::size_t block_size = 64;
inline constexpr Mask all_bits = ~Mask{0};
inline constexpr Mask top_bit = Mask{1} << 63;

static_assert(block_size <= input_padding, "a block may start at the last byte of an input");

// The bytes of a block that belong to the input, given how many bytes are left.
constexpr Mask first_bits(std::size_t count) {
    return count >= block_size ? all_bits : (Mask{1} << count) - 1;
}

// Marks the bytes that follow a marked one, be it the last of the previous block.
constexpr Mask following(Mask marked, Mask previous_marked) {
    return marked << 1 | previous_marked >> 63;
}

// All ones if the last byte is marked, else zero.
constexpr Mask spread_top_bit(Mask marked) {
    return Mask{0} - (marked >> 63);
}

// Bit i of the result is the parity of bits 0 to i. For CPUs without carry-less multiplication.
constexpr Mask prefix_xor_by_shifts(Mask bits) {
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

// The escape bytes that act on their successor: the first, third, fifth... of each run.
constexpr Mask active_escapes(Mask escapes, Mask previous_active) {
    constexpr Mask even = 0x5555555555555555;
    escapes &= ~(previous_active >> 63);
    const Mask run_starts = escapes & ~(escapes << 1);
    // Adding one at the start of a run clears all of it. Do so for the runs that start on an even bit...
    const Mask odd_runs = escapes + (run_starts & even);
    // ...so that the XOR leaves the even bits of those, and the odd bits of the others.
    return (odd_runs ^ even) & escapes;
}

// The separators that end a field with a marked byte in it. No byte may be both. "carry" says whether the
// field that is open at the edge of the block has one.
//
// Between two separators ~separators is all ones, so adding any mark there carries into the next separator.
inline Mask separators_after(Mask marked, Mask separators, bool& carry) {
    Mask sum = 0;
    const bool overflow = __builtin_add_overflow(~separators, marked, &sum);
    const bool second_overflow = __builtin_add_overflow(sum, Mask{carry}, &sum);
    carry = overflow || second_overflow;
    return sum & separators;
}

} // namespace parallel_copy
