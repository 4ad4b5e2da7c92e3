// Lists the field ends of accepted rows, a block at a time.
#pragma once

#include "pure/scan/kernels/common.hpp"
#include "pure/scan/kernels/quoting.hpp"

namespace parallel_copy {

// Stores one entry for each separator, and may overwrite a block's worth of entries.
template <class Cpu>
[[gnu::always_inline]] inline void store_field_ends(std::size_t position, Mask separators, Mask row_ends,
                                                    Mask escaped, FieldEnd* out) {
    if constexpr (requires { &Cpu::store_field_ends; }) {
        Cpu::store_field_ends(position, separators, row_ends, escaped, out);
    } else {
        // Storing a few entries too many costs less than mispredicting their number.
        const auto base = static_cast<std::uint32_t>(position << FieldEnd::offset_shift);
        while (separators != 0) {
#pragma GCC unroll 4
            for (int entry = 0; entry < 4; ++entry) {
                const unsigned index = std::countr_zero(separators) % block_size;
                const auto flags =
                    static_cast<std::uint32_t>((row_ends >> index & 1) * FieldEnd::ends_row_bit +
                                               (escaped >> index & 1) * FieldEnd::escaped_bit);
                out++->bits = base + (index << FieldEnd::offset_shift) + flags;
                separators &= separators - 1;
            }
        }
    }
}

template <class Cpu, Syntax syntax>
struct FindFields {
    static std::size_t run(const Dialect& dialect, FieldCursor& cursor, FieldEnd* out, std::size_t capacity) {
        return (cursor.line_end == LineEnd::any ? find<true> : find<false>)(dialect, cursor, out, capacity);
    }

    template <bool any_line_ends>
    [[gnu::noinline]] static std::size_t find(const Dialect& dialect, FieldCursor& cursor, FieldEnd* out,
                                              std::size_t capacity) {
        const char quote = dialect.quote;
        const char escape = dialect.escape;
        const char delimiter = dialect.delimiter;
        // The rows have no stray line ends, so the first byte of a terminator identifies it.
        const char terminator = cursor.line_end == LineEnd::lf ? '\n' : '\r';
        const char* const data = cursor.data;
        const std::size_t size = cursor.size;

        std::size_t position = cursor.position;
        std::size_t count = 0;
        bool field_escaped = cursor.field_escaped;
        Mask previous_crs = cursor.after_cr ? top_bit : 0;
        Quoting quoting{0, cursor.quotes.after_escape ? top_bit : 0, cursor.quotes.in_quotes ? top_bit : 0};

        for (; position < size && count + block_size <= capacity; position += block_size) {
            const typename Cpu::Block block(data + position);
            const Mask valid = first_bits(size - position);
            quoting = track_quoting<Cpu, syntax>(block, quote, escape, valid, quoting);
            const Mask meaningful = valid & ~quoting.literal;
            Mask row_ends = block.equal(terminator) & meaningful;
            if constexpr (any_line_ends) {
                // These are the CRs. An LF ends a row too, unless it follows one of them.
                const Mask crs = row_ends;
                row_ends |= block.equal('\n') & meaningful & ~following(crs, previous_crs);
                previous_crs = crs;
            }
            const Mask separators = (block.equal(delimiter) & meaningful) | row_ends;
            const Mask escaped = separators_after(quoting.specials, separators, field_escaped);
            store_field_ends<Cpu>(position, separators, row_ends, escaped, out + count);
            count += std::popcount(separators);
        }

        cursor.position = position;
        cursor.field_escaped = field_escaped;
        if constexpr (any_line_ends)
            cursor.after_cr = (previous_crs & top_bit) != 0;
        cursor.quotes.after_escape = (quoting.escapes & top_bit) != 0;
        cursor.quotes.in_quotes = (quoting.literal & top_bit) != 0;
        return count;
    }
};

template <class Cpu>
std::size_t find_fields(const Dialect& dialect, FieldCursor& cursor, FieldEnd* out, std::size_t capacity) {
    return run_for_syntax<FindFields, Cpu>(dialect, cursor, out, capacity);
}

} // namespace parallel_copy
