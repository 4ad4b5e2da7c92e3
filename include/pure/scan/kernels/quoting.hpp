// Tracks, block by block, which bytes have lost their meaning as delimiters and line ends.
#pragma once

#include "pure/scan/kernels/common.hpp"

namespace parallel_copy {

enum class Syntax : std::uint8_t { text, csv_doubled_quotes, csv_escaped_quotes };

// The masks of one block. The next block needs only their top bits.
struct Quoting {
    Mask specials = 0; // Backslashes in text, quotes in CSV.
    Mask escapes = 0;  // The escape bytes that act on their successor.
    Mask literal = 0;  // Text: after such a byte. CSV: from an opening quote up to, but not at, the closing.
};

template <class Cpu, Syntax syntax>
[[gnu::always_inline]] inline Quoting track_quoting(const typename Cpu::Block& block, char quote, char escape,
                                                    Mask valid, const Quoting& previous) {
    if constexpr (syntax == Syntax::text) {
        const Mask backslashes = block.equal('\\') & valid;
        const Mask escapes = active_escapes(backslashes, previous.escapes);
        return {backslashes, escapes, following(escapes, previous.escapes)};
    } else if constexpr (syntax == Syntax::csv_doubled_quotes) {
        const Mask quotes = block.equal(quote) & valid;
        return {quotes, 0, Cpu::prefix_xor(quotes) ^ spread_top_bit(previous.literal)};
    } else {
        // An escape acts only inside quotes, and which bytes are inside depends on the escapes. So suppose
        // that all act. The first quote that then seems escaped although it is outside does open a string,
        // which inverts all that follows. Few inputs need even one such correction.
        const Mask quotes = block.equal(quote) & valid;
        const Mask escapes = active_escapes(block.equal(escape) & valid, previous.escapes);
        Mask escaped_quotes = quotes & following(escapes, previous.escapes);
        Mask inside = Cpu::prefix_xor(quotes ^ escaped_quotes) ^ spread_top_bit(previous.literal);
        while (const Mask mistaken = escaped_quotes & ~inside) {
            const Mask first = mistaken & -mistaken;
            escaped_quotes ^= first;
            inside ^= -first;
        }
        return {quotes, escapes, inside};
    }
}

// Calls Algorithm<Cpu, syntax>::run with the syntax of the dialect.
template <template <class, Syntax> class Algorithm, class Cpu, class... Arguments>
auto run_for_syntax(const Dialect& dialect, Arguments&... arguments) {
    if (dialect.format == FormatId::text)
        return Algorithm<Cpu, Syntax::text>::run(dialect, arguments...);
    if (dialect.escape == dialect.quote)
        return Algorithm<Cpu, Syntax::csv_doubled_quotes>::run(dialect, arguments...);
    return Algorithm<Cpu, Syntax::csv_escaped_quotes>::run(dialect, arguments...);
}

} // namespace parallel_copy
