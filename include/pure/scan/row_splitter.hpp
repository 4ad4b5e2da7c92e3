// Finds the row ends of text and CSV input, with the errors and line numbers of stock COPY.
#pragma once

#include "pure/scan/cut.hpp"
#include "pure/scan/kernel.hpp"
#include "pure/scan/quote_state.hpp"
#include "pure/scan/syntax.hpp"

#include <cstddef>
#include <cstdint>

namespace parallel_copy {

// All that is remembered from one byte to the next.
struct RowState {
    std::uint64_t completed_line = 0;
    std::uint64_t current_line = 1;
    LineEnd line_end = LineEnd::unknown;
    bool row_begun = false;
    QuoteState quotes;
};

// The input must be valid in a server encoding. It may come in pieces of any size.
class RowSplitter {
public:
    RowSplitter(const Dialect& dialect, Kernel kernel) : dialect_(dialect), kernel_(kernel) {
        if (dialect.any_line_ends)
            state_.line_end = LineEnd::any;
    }

    // Before the first cut: the input starts after this many lines, which count as completed.
    void skip_lines(std::uint64_t count) {
        state_.completed_line += count;
        state_.current_line += count;
    }

    Cut cut(const char* data, std::size_t size, bool at_eof, std::uint32_t max_rows);

    // The line number that stock COPY gives to the last complete row; before the first, those skipped.
    std::uint64_t completed_line() const { return state_.completed_line; }
    // The line number that stock COPY gives to an error at the scan position.
    std::uint64_t current_line() const { return state_.current_line; }
    bool ended_in_quotes() const { return state_.quotes.in_quotes && !state_.row_begun; }
    LineEnd line_end() const { return state_.line_end; }

    // After end_marker: whether data preceded the marker on its line, which text input may do before
    // PostgreSQL 18. That data is the last row reported, without a terminator. Stock COPY then reads on in a
    // file or program (not from a client, nor after a header), and so can cut(), from "scanned".
    bool marker_ended_row() const { return marker_ended_row_; }

private:
    struct Piece;
    enum class Match : std::uint8_t;

    // Each of these consumes a byte or a sequence, and returns false if the scan must stop.
    bool step_text(Piece& piece);
    bool step_csv(Piece& piece);
    bool step_unquoted(Piece& piece);
    bool take_data(Piece& piece, std::size_t count);
    bool take_marker(Piece& piece);
    bool end_row(Piece& piece, std::size_t terminator_bytes);

    Match match_marker(const Piece& piece) const;
    bool ends_quoted_line(const Piece& piece) const;
    bool before_18() const { return dialect_.marker_rules == MarkerRules::before_18; }

    Dialect dialect_;
    Kernel kernel_;
    RowState state_;
    bool marker_ended_row_ = false;
};

} // namespace parallel_copy
