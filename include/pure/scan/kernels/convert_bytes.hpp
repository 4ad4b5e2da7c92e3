// Checks and converts text by a ByteTable, a block at a time.
#pragma once

#include "pure/scan/kernels/common.hpp"

namespace parallel_copy {

// For each high nibble, its bit in ByteTable::refused_by_low_nibble.
inline constexpr NibbleTable bit_of_high_nibble = {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128};

template <class Cpu>
[[gnu::always_inline]] inline bool has_refused_byte(const ByteTable& table, const char* block) {
    if constexpr (requires { typename Cpu::Bytes; }) {
        using Bytes = typename Cpu::Bytes;
        Bytes refused{};
#pragma GCC unroll 4
        for (std::size_t offset = 0; offset < block_size; offset += sizeof(Bytes)) {
            const Bytes bytes = Cpu::load(block + offset);
            const Bytes nul = Cpu::saturating_minus(~bytes, 0xFE);
            refused |= nul | (Cpu::look_up(table.refused_by_low_nibble, bytes & 0x0F) &
                              Cpu::look_up(bit_of_high_nibble, bytes >> 4));
        }
        return Cpu::any(refused);
    } else {
        bool refused = false;
        for (Mask rest = typename Cpu::Block(block).nul_or_beyond_ascii(); rest != 0; rest &= rest - 1)
            refused |= table[block[std::countr_zero(rest)]].size == 0;
        return refused;
    }
}

template <class Cpu>
std::size_t check_by_table(const ByteTable& table, const char* data, std::size_t size) {
    std::size_t position = 0;
    while (size - position >= block_size && !has_refused_byte<Cpu>(table, data + position))
        position += block_size;
    while (position < size && table[data[position]].size != 0)
        ++position;
    return position;
}

template <class Cpu>
std::size_t convert_by_table(const ByteTable& table, const char* data, std::size_t size, char* out) {
    // With more bytes than this to look up, as in Greek or Russian, looking up all of a block is quicker.
    constexpr int most_single_bytes = 20;
    char* const start = out;
    const auto convert = [&](char byte) {
        const ByteTable::Character& character = table[byte];
        const std::size_t length = character.size;
        std::memcpy(out, &character, sizeof character);
        out += length;
    };

    // Each stretch of ASCII is copied as a whole block, whose excess is then overwritten. That reads into the
    // next block.
    for (; size >= 2 * block_size; data += block_size, size -= block_size) {
        Mask others = typename Cpu::Block(data).nul_or_beyond_ascii();
        if (std::popcount(others) > most_single_bytes) {
#pragma GCC unroll 8
            for (std::size_t index = 0; index < block_size; ++index)
                convert(data[index]);
            continue;
        }
        std::size_t done = 0;
        for (; others != 0; others &= others - 1) {
            const std::size_t next = std::countr_zero(others);
            typename Cpu::Block(data + done).store(out);
            out += next - done;
            convert(data[next]);
            done = next + 1;
        }
        typename Cpu::Block(data + done).store(out);
        out += block_size - done;
    }
    for (std::size_t index = 0; index < size; ++index)
        convert(data[index]);
    return out - start;
}

} // namespace parallel_copy
