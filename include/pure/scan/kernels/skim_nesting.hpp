// Counts the brackets of JSON a block at a time. It does not tell their kinds apart.
#pragma once

#include "pure/scan/kernels/common.hpp"

namespace parallel_copy {

template <class Cpu>
std::size_t skim_nesting(const char* data, std::size_t size, Nesting& state) {
    Mask previous_escapes = state.after_escape ? top_bit : 0;
    Mask previous_quoted = state.in_string ? top_bit : 0;
    for (std::size_t position = 0; position < size; position += block_size) {
        const typename Cpu::Block block(data + position);
        const Mask valid = first_bits(size - position);
        const Mask escapes = active_escapes(block.equal('\\') & valid, previous_escapes);
        const Mask quotes = block.equal('"') & valid & ~following(escapes, previous_escapes);
        const Mask quoted = Cpu::prefix_xor(quotes) ^ spread_top_bit(previous_quoted);
        const Mask lfs = block.equal('\n') & valid;

        // The scan ends at the first of these.
        const Mask faults = lfs & quoted;
        const Mask counted = valid & ~quoted & (faults ^ (faults - 1));
        const Mask openers = (block.equal('{') | block.equal('[')) & counted;
        const Mask closers = (block.equal('}') | block.equal(']')) & counted;
        std::uint64_t closed = 0;
        for (Mask rest = closers; rest != 0; rest &= rest - 1) {
            const Mask before = ~rest & (rest - 1);
            if (++closed == state.depth + std::popcount(openers & before)) {
                state = {.depth = 0, .line = state.line + std::popcount(lfs & before)};
                return position + std::countr_zero(rest) + 1;
            }
        }
        state.depth += std::popcount(openers) - closed;
        state.line += std::popcount(lfs & counted);
        if (faults != 0) [[unlikely]] {
            state.has_open_string = true;
            return position + std::countr_zero(faults);
        }
        previous_escapes = escapes << std::countl_zero(valid);
        previous_quoted = quoted;
    }
    state.after_escape = (previous_escapes & top_bit) != 0;
    state.in_string = (previous_quoted & top_bit) != 0;
    return size;
}

} // namespace parallel_copy
