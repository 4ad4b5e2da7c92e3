// Checks ASCII and UTF-8, a block at a time. shuffles.hpp explains the tables.
#pragma once

#include "pure/scan/kernels/common.hpp"

namespace parallel_copy {

template <class Cpu>
std::size_t check_ascii(const char* data, std::size_t size) {
    for (std::size_t position = 0; position < size; position += block_size) {
        if (const Mask faults = typename Cpu::Block(data + position).nul_or_beyond_ascii(); faults != 0) {
            const std::size_t first = position + std::countr_zero(faults);
            return first < size ? first : size;
        }
    }
    return size;
}

// A byte is judged together with this many before it.
inline constexpr std::size_t utf8_look_behind = 3;

template <class Cpu>
[[gnu::always_inline]] inline bool look_up_utf8_faults(const char* block) {
    using Bytes = typename Cpu::Bytes;
    Bytes faults{};
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < block_size; offset += sizeof(Bytes)) {
        const char* const bytes = block + offset;
        const Bytes current = Cpu::load(bytes);
        const Bytes before = Cpu::load(bytes - 1);
        const Bytes patterns = Cpu::look_up(utf8_first_high, before >> 4) &
                               Cpu::look_up(utf8_first_low, before & 0x0F) &
                               Cpu::look_up(utf8_second_high, current >> 4);
        // Lowering by 0x60 leaves the top bit only to 0xE0 and above, and by 0x70 to 0xF0 and above.
        const Bytes third_or_fourth = Cpu::saturating_minus(Cpu::load(bytes - 2), 0x60) |
                                      Cpu::saturating_minus(Cpu::load(bytes - 3), 0x70);
        const Bytes nul = Cpu::saturating_minus(~current, 0xFE);
        faults |= (patterns ^ (third_or_fourth & two_continuations_bit)) | nul;
    }
    return Cpu::any(faults);
}

// A character that merely continues beyond the block is no fault.
template <class Cpu>
[[gnu::always_inline]] inline bool has_utf8_fault(const char* block) {
    if constexpr (requires { &Cpu::has_utf8_fault; })
        return Cpu::has_utf8_fault(block);
    else
        return look_up_utf8_faults<Cpu>(block);
}

template <class Cpu>
std::size_t check_utf8(const char* data, std::size_t size) {
    if (size < block_size)
        return 0;
    // Nothing before the input may be read, so the first block is checked in a copy.
    std::array<char, utf8_look_behind + block_size> first{};
    std::memcpy(first.data() + utf8_look_behind, data, block_size);
    if (has_utf8_fault<Cpu>(first.data() + utf8_look_behind))
        return 0;

    std::size_t position = block_size;
    for (; position + block_size <= size; position += block_size) {
        const char* const block = data + position;
        // One test for both: the block is plain ASCII, and no character before it awaits its end.
        const Mask unusual = typename Cpu::Block(block).nul_or_beyond_ascii() | (block[-1] & 0x80);
        if (unusual != 0 && has_utf8_fault<Cpu>(block))
            break;
    }

    // The last character may be incomplete, so give it back unless it is ASCII.
    while ((data[position - 1] & 0xC0) == 0x80)
        --position;
    return (data[position - 1] & 0x80) != 0 ? position - 1 : position;
}

} // namespace parallel_copy
