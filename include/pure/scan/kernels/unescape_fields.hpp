// Removes the quotes and escapes of a field, a block at a time.
#pragma once

#include "pure/scan/kernels/common.hpp"
#include "pure/scan/kernels/quoting.hpp"

namespace parallel_copy {

// Cpu::pack_bytes for a CPU that can only shuffle. Most fields end within the first half of a block.
template <class Cpu>
[[gnu::always_inline]] inline void pack_by_eights(const char* bytes, Mask kept, char* out) {
    while (kept != 0) {
#pragma GCC unroll 4
        for (int group = 0; group < 4; ++group) {
            const auto kept_of_group = static_cast<std::uint8_t>(kept);
            Cpu::pack_eight(bytes, kept_of_group, out);
            out += std::popcount(kept_of_group);
            bytes += 8;
            kept >>= 8;
        }
    }
}

// The bytes of a block that are syntax, not data.
template <class Cpu, Syntax syntax>
[[gnu::always_inline]] inline Mask csv_syntax_bytes(const char* bytes, std::size_t bytes_left, char quote,
                                                    char escape, const Quoting& quoting,
                                                    const Quoting& previous) {
    if constexpr (syntax == Syntax::csv_doubled_quotes) {
        // Parity takes a doubled quote for a closing and an opening one. The second stays.
        return quoting.specials & ~(quoting.literal & following(quoting.specials, previous.specials));
    } else {
        const Mask toggles = quoting.literal ^ following(quoting.literal, previous.literal);
        const typename Cpu::Block next(bytes + 1);
        const Mask before_escapable = (next.equal(quote) | next.equal(escape)) & first_bits(bytes_left - 1);
        return toggles | (quoting.escapes & quoting.literal & before_escapable);
    }
}

template <class Cpu, Syntax syntax, bool any_line_ends>
[[gnu::noinline]] Unescaped unquote_blocks(const char* field, std::size_t size, char quote, char escape,
                                           char counted_break, char* out) {
    Unescaped result;
    Quoting previous;
    Mask previous_crs = 0;
    for (std::size_t position = 0; position < size; position += block_size) {
        const char* const bytes = field + position;
        const typename Cpu::Block block(bytes);
        const Mask valid = first_bits(size - position);
        const Quoting quoting = track_quoting<Cpu, syntax>(block, quote, escape, valid, previous);
        const Mask kept =
            valid & ~csv_syntax_bytes<Cpu, syntax>(bytes, size - position, quote, escape, quoting, previous);
        if (kept == all_bits)
            block.store(out + result.size);
        else
            Cpu::pack_bytes(bytes, kept, out + result.size);
        result.size += std::popcount(kept);
        const Mask quoted = quoting.literal & valid;
        if constexpr (any_line_ends) {
            const Mask crs = block.equal('\r') & quoted;
            const Mask lone_lfs = block.equal('\n') & quoted & ~following(crs, previous_crs);
            result.line_breaks += std::popcount(crs | lone_lfs);
            previous_crs = crs;
        } else {
            result.line_breaks += std::popcount(block.equal(counted_break) & quoted);
        }
        previous = quoting;
    }
    result.unterminated = (previous.literal & top_bit) != 0;
    return result;
}

template <class Cpu, bool any_line_ends>
Unescaped unquote_csv_field(const char* field, std::size_t size, char quote, char escape, char counted_break,
                            char* out) {
    if (escape == quote)
        return unquote_blocks<Cpu, Syntax::csv_doubled_quotes, any_line_ends>(field, size, quote, escape,
                                                                              counted_break, out);
    return unquote_blocks<Cpu, Syntax::csv_escaped_quotes, any_line_ends>(field, size, quote, escape,
                                                                          counted_break, out);
}

// Copies a whole block for each run of plain bytes; what lies beyond the run is overwritten later.
template <class Cpu>
Unescaped unescape_text_field(const char* field, std::size_t size, char* out) {
    using Block = typename Cpu::Block;
    Unescaped result;
    std::size_t consumed = 0;
    while (consumed < size) {
        const std::size_t start = consumed;
        const std::size_t end = size - start < block_size ? size : start + block_size;
        // A block never starts within a sequence, and no digit of one is a backslash.
        Mask escapes = active_escapes(Block(field + start).equal('\\') & first_bits(size - start), 0);
        for (; escapes != 0; escapes &= escapes - 1) {
            const std::size_t backslash = start + std::countr_zero(escapes);
            Block(field + consumed).store(out + result.size);
            result.size += backslash - consumed;
            consumed = backslash + 1;
            if (consumed == size)
                return result;
            const Escape escape = decode_escape(field + consumed, size - consumed);
            if (escape.numeric && static_cast<signed char>(escape.byte) <= 0)
                result.needs_verification = true;
            out[result.size++] = escape.byte;
            consumed += escape.size;
        }
        if (consumed < end) {
            Block(field + consumed).store(out + result.size);
            result.size += end - consumed;
            consumed = end;
        }
    }
    return result;
}

} // namespace parallel_copy
