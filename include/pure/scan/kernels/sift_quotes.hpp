// Tells the quotes that open and close fields from stray ones, a block at a time.
//
// A step takes at most 63 bytes. So in every mask the bit above them is about the next byte, and is all that
// needs to be carried, however short the step.
#pragma once

#include "pure/scan/kernels/common.hpp"

namespace parallel_copy {

template <class Cpu>
class SiftQuotes {
public:
    static Sifted run(const Dialect& dialect, const char* data, std::size_t size, SieveState& state,
                      std::uint32_t* strays, std::size_t capacity) {
        const SiftQuotes sifter(dialect);
        SieveState now = state;
        Sifted done;
        for (bool stops = false; !stops && done.size < size && done.strays + block_size <= capacity;) {
            if (!now.after_closing_quote && !now.must_end_field && !now.is_escaped)
                done.size += sifter.count_dull_bytes(data + done.size, size - done.size);
            if (sifter.doubles_quotes_ && !dialect.trims && !now.must_end_field)
                done.size += sifter.pass_regular_blocks(data + done.size, size - done.size, now);
            const Block block(data + done.size);
            std::size_t count = size - done.size < block_size ? size - done.size : block_size - 1;
            Step step = sifter.take(block, count, now);
            stops = (step.comments | step.faults) != 0;
            if (stops) [[unlikely]] {
                count = std::countr_zero(step.comments | step.faults);
                const bool is_fault = (step.faults >> count & 1) != 0;
                step = sifter.take(block, count, now);
                step.next.is_malformed = is_fault;
            }
            for (Mask rest = step.strays; rest != 0; rest &= rest - 1)
                strays[done.strays++] = static_cast<std::uint32_t>(done.size + std::countr_zero(rest));
            now = step.next;
            done.size += count;
        }
        state = now;
        return done;
    }

private:
    using Block = typename Cpu::Block;

    struct Step {
        Mask strays;
        Mask comments; // Rows that begin with the first byte of the comment's marker.
        Mask faults;
        SieveState next;
    };

    explicit SiftQuotes(const Dialect& dialect)
        : dialect_(dialect), is_csv_(dialect.format == FormatId::csv),
          escape_(is_csv_ ? dialect.escape : '\\'),
          doubles_quotes_(is_csv_ && dialect.escape == dialect.quote),
          delimiter_end_(dialect.whole_delimiter().back()) {}

    // Moves each mark that is on a space to the first byte after that run: the addition carries it there.
    static Mask past(Mask spaces, Mask marks) { return (marks | (spaces + (marks & spaces))) & ~spaces; }

    // Those that can be passed over. The last dull block is left, as it tells what the next byte begins.
    [[gnu::always_inline]] std::size_t count_dull_bytes(const char* data, std::size_t size) const {
        const char comment = dialect_.comment.empty() ? escape_ : dialect_.comment.view()[0];
        std::size_t dull = 0;
        for (std::size_t at = 0; at + block_size <= size; at += block_size) {
            const Block block(data + at);
            if ((block.equal(dialect_.quote) | block.equal(escape_) | block.equal(comment)) != 0)
                break;
            dull = dialect_.is_space(data[at]) ? dull : at;
        }
        return dull;
    }

    // Passes whole blocks in which each quote is at the edge of its field or doubled, and no line may be a
    // comment. That is all of most files, and needs far less than take(). Returns their size, which leaves
    // a byte at least.
    [[gnu::always_inline]] std::size_t pass_regular_blocks(const char* data, std::size_t size,
                                                           SieveState& state) const {
        const bool has_comments = !dialect_.comment.empty();
        const char comment = has_comments ? dialect_.comment.view()[0] : escape_;
        // Those of the block before, whose top bits tell of the next byte.
        Mask row_ends = state.at_row_start ? top_bit : 0;
        Mask separators = state.at_field_start ? top_bit : 0;
        Mask inside = state.in_quotes ? top_bit : 0;
        Mask closing = state.after_closing_quote ? top_bit : 0;

        std::size_t at = 0;
        for (; at + block_size < size; at += block_size) {
            const Block block(data + at);
            const Mask quotes = block.equal(dialect_.quote);
            const Mask line_ends = block.equal('\n') | block.equal('\r');
            const Mask now_separators = line_ends | block.equal(delimiter_end_);
            const Mask now_inside = Cpu::prefix_xor(quotes) ^ spread_top_bit(inside);
            const Mask after_closing = following(quotes & ~now_inside, closing);
            const Mask strays =
                quotes & now_inside & ~(following(now_separators, separators) | after_closing);
            const Mask trailing = after_closing & ~(quotes | line_ends | block.equal(dialect_.delimiter));
            const Mask comments =
                has_comments ? following(line_ends & ~now_inside, row_ends) & block.equal(comment) : 0;
            if ((strays | trailing | comments) != 0)
                break;
            row_ends = line_ends & ~now_inside;
            separators = now_separators;
            inside = now_inside;
            closing = quotes & ~now_inside;
        }
        state.at_row_start = (row_ends & top_bit) != 0;
        state.at_field_start = (separators & top_bit) != 0;
        state.in_quotes = (inside & top_bit) != 0;
        state.after_closing_quote = (closing & top_bit) != 0;
        return at;
    }

    [[gnu::always_inline]] Step take(const Block& block, std::size_t count, const SieveState& before) const {
        const Mask valid = (Mask{1} << count) - 1;
        const Mask quotes = is_csv_ ? block.equal(dialect_.quote) & valid : 0;
        const Mask escapes =
            doubles_quotes_ ? 0
                            : active_escapes(block.equal(escape_) & valid, before.is_escaped ? top_bit : 0);
        const Mask escaped = escapes << 1 | Mask{before.is_escaped};
        const Mask line_ends = (block.equal('\n') | block.equal('\r')) & valid;
        const Mask delimiters = block.equal(dialect_.delimiter);
        const Mask spaces = (block.equal(' ') | block.equal('\t')) & ~delimiters & valid;
        const Mask separators = line_ends | (block.equal(delimiter_end_) & valid);
        const Mask field_starts =
            past(dialect_.trims ? spaces : 0, separators << 1 | Mask{before.at_field_start});

        // Suppose that every quote but an escaped one opens or closes. The first for which that is wrong
        // inverts all that follows. By COPY's own rules it is an escaped one outside quotes, where escapes do
        // not act.
        Mask toggles = quotes & ~escaped;
        Mask inside = Cpu::prefix_xor(toggles) ^ (Mask{0} - Mask{before.in_quotes});
        Mask after_closing = 0;
        for (;;) {
            after_closing = (toggles & ~inside) << 1 | Mask{before.after_closing_quote};
            const Mask may_open = field_starts | (doubles_quotes_ ? after_closing : 0);
            const Mask wrong =
                dialect_.keeps_stray_quotes ? toggles & inside & ~may_open : quotes & ~toggles & ~inside;
            if (wrong == 0) [[likely]]
                break;
            const Mask first = wrong & -wrong;
            toggles ^= first;
            inside ^= -first;
        }

        const Mask field_ends = past(spaces, (after_closing & ~toggles) | Mask{before.must_end_field});
        const Mask row_starts = (line_ends & ~(is_csv_ ? inside : escaped)) << 1 | Mask{before.at_row_start};
        const auto next = [count](Mask mask) { return (mask >> count & 1) != 0; };
        return {quotes & ~toggles & ~inside,
                dialect_.comment.empty() ? 0 : row_starts & block.equal(dialect_.comment.view()[0]) & valid,
                dialect_.keeps_stray_quotes ? field_ends & valid & ~(line_ends | delimiters) : 0,
                {.at_row_start = next(row_starts),
                 .at_field_start = next(field_starts),
                 .in_quotes = next(inside),
                 .is_escaped = next(escaped),
                 .after_closing_quote = next(after_closing),
                 .must_end_field = next(field_ends & ~after_closing)}};
    }

    const Dialect dialect_;
    const bool is_csv_;
    const char escape_;
    const bool doubles_quotes_;
    const char delimiter_end_;
};

} // namespace parallel_copy
