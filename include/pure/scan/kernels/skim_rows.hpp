// Counts rows and lines a block at a time. Whatever is not an ordinary row is left to RowSplitter.
#pragma once

#include "pure/scan/kernels/common.hpp"
#include "pure/scan/kernels/quoting.hpp"

namespace parallel_copy {

template <class Cpu, Syntax syntax>
class SkimRows {
public:
    static void run(const Dialect& dialect, const char* data, std::size_t size, std::uint32_t max_rows,
                    RowState& state, Cut& cut) {
        if (csv && dialect.marker_rules == MarkerRules::from_18)
            skim_for<false>(state.line_end)(dialect, data, size, max_rows, state, cut);
        else
            skim_for<true>(state.line_end)(dialect, data, size, max_rows, state, cut);
    }

private:
    using Block = typename Cpu::Block;

    static constexpr bool csv = syntax != Syntax::text;

    enum class Terminators : std::uint8_t { one_byte, crlf, any };

    // What is needed to place and number the last row of a block.
    struct Landmark {
        std::size_t position = 0;
        Mask row_ends = 0;
        Mask breaks = 0;
        std::uint64_t line_after = 0;
    };

    // "\." matters anywhere in text. In CSV it does only at the start of a row, and only before version 18.
    [[gnu::always_inline]] static bool may_hold_marker(const Block& block, const char* bytes,
                                                       const Quoting& quoting, Mask marker_starts) {
        if constexpr (csv) {
            const Mask backslashes = block.equal('\\') & marker_starts;
            return backslashes != 0 && (backslashes & Block(bytes + 1).equal('.')) != 0;
        } else {
            return (block.equal('.') & quoting.literal) != 0;
        }
    }

    template <bool has_markers>
    static auto skim_for(LineEnd line_end) {
        if (line_end == LineEnd::any)
            return &skim<Terminators::any, has_markers>;
        return line_end == LineEnd::crlf ? &skim<Terminators::crlf, has_markers>
                                         : &skim<Terminators::one_byte, has_markers>;
    }

    // The last byte of each LF, CRLF and lone CR. The byte after the block is part of the input. So the CR of
    // a CRLF passes for data, and nothing need be carried to the next block or given back to the caller.
    [[gnu::always_inline]] static Mask any_line_ends(const Block& block, const char* bytes) {
        const Mask lfs = block.equal('\n');
        const Mask before_lfs = lfs >> 1 | Mask{bytes[block_size] == '\n'} << 63;
        return lfs | (block.equal('\r') & ~before_lfs);
    }

    template <Terminators style, bool has_markers>
    [[gnu::noinline]] static void skim(const Dialect& dialect, const char* data, std::size_t size,
                                       std::uint32_t max_rows, RowState& state, Cut& cut) {
        constexpr bool crlf = style == Terminators::crlf;
        constexpr bool any = style == Terminators::any;
        const char quote = dialect.quote;
        const char escape = dialect.escape;
        // Stock COPY counts a line at each of these bytes that is quoted, or starts a terminator.
        const char counted = state.line_end == LineEnd::lf ? '\n' : '\r';
        const char uncounted = state.line_end == LineEnd::lf ? '\r' : '\n';
        // The first terminator sets the style, so it is the caller's too.
        const std::uint64_t row_limit = state.line_end == LineEnd::unknown ? 0 : max_rows - 1;

        std::size_t position = cut.scanned;
        std::uint64_t rows = cut.rows;
        std::uint64_t line = state.current_line;
        Quoting previous{0, state.quotes.after_escape ? top_bit : 0, state.quotes.in_quotes ? top_bit : 0};
        Mask previous_row_ends = state.row_begun ? 0 : top_bit;
        Mask previous_terminators = 0;
        // Blocks without a row end write to the first slot, since a branch on that would be unpredictable.
        std::array<Landmark, 2> landmarks{};

        for (; position + block_size < size; position += block_size) {
            const Block block(data + position);
            const Quoting quoting = track_quoting<Cpu, syntax>(block, quote, escape, all_bits, previous);
            const Mask counted_bytes = any ? any_line_ends(block, data + position) : block.equal(counted);
            const Mask terminators = counted_bytes & ~quoting.literal;
            const Mask others = any ? 0 : block.equal(uncounted) & ~quoting.literal;
            const Mask row_ends = crlf ? others : terminators;
            const Mask strays = crlf ? others ^ following(terminators, previous_terminators) : others;
            const std::uint64_t rows_after = rows + std::popcount(row_ends);
            if (strays != 0 || rows_after > row_limit) [[unlikely]]
                break;
            if (has_markers &&
                may_hold_marker(block, data + position, quoting, following(row_ends, previous_row_ends)))
                break;

            const Mask breaks = csv ? (counted_bytes & quoting.literal) | row_ends : row_ends;
            rows = rows_after;
            line += std::popcount(breaks);
            landmarks[row_ends != 0] = {position, row_ends, breaks, line};
            previous = quoting;
            previous_row_ends = row_ends;
            previous_terminators = terminators;
        }

        if (const Landmark& last = landmarks[1]; last.row_ends != 0) {
            const int bytes_after = std::countl_zero(last.row_ends);
            cut.rows_end = last.position + block_size - bytes_after;
            state.completed_line = last.line_after - std::popcount(last.breaks >> (63 - bytes_after));
        }
        // The caller takes a CR with its LF and a text backslash with its successor, so give a half back.
        const std::size_t unfinished =
            ((crlf ? previous_terminators : 0) | (csv ? 0 : previous.escapes)) >> 63;
        cut.scanned = position - unfinished;
        cut.rows = static_cast<std::uint32_t>(rows);
        state.current_line = line;
        state.row_begun = (previous_row_ends << unfinished & top_bit) == 0;
        state.quotes.in_quotes = csv && (previous.literal & top_bit) != 0;
        state.quotes.after_escape = state.quotes.in_quotes && (previous.escapes & top_bit) != 0;
    }
};

template <class Cpu>
void skim_rows(const Dialect& dialect, const char* data, std::size_t size, std::uint32_t max_rows,
               RowState& state, Cut& cut) {
    run_for_syntax<SkimRows, Cpu>(dialect, data, size, max_rows, state, cut);
}

} // namespace parallel_copy
