// A kernel skims the ordinary blocks. Every decision is taken here, a byte at a time: the style of line ends,
// errors, end markers, the row limit, and what to hold back at the end of a piece.
#include "pure/scan/row_splitter.hpp"

#include "pure/scan/kernels/masks.hpp"
#include "pure/scan/kernels/table.hpp"

#include <algorithm>
#include <cstddef>

#include "pure/base/no_server.hpp"

namespace parallel_copy {

// The data of one call, and its result so far.
struct RowSplitter::Piece {
    const char* data;
    std::size_t size;
    bool at_eof;
    std::uint32_t max_rows;
    Cut cut;

    // Whether the byte this far beyond the scan position is yet to come.
    bool awaits(std::size_t distance) const { return !at_eof && cut.scanned + distance >= size; }

    // NUL beyond the end.
    char peek(std::size_t distance) const {
        return cut.scanned + distance < size ? data[cut.scanned + distance] : '\0';
    }

    bool has_crlf(std::size_t distance) const { return peek(distance) == '\r' && peek(distance + 1) == '\n'; }

    bool stop(CutStatus status) {
        cut.status = status;
        return false;
    }
};

// How the bytes at a backslash compare with an end marker.
enum class RowSplitter::Match : std::uint8_t {
    undecided,
    no_period,
    no_line_end,
    lf_for_crlf,
    wrong_line_end,
    complete,
};

Cut RowSplitter::cut(const char* data, std::size_t size, bool at_eof, std::uint32_t max_rows) {
    if (max_rows == 0)
        return {.status = CutStatus::row_limit};

    Piece piece{data, size, at_eof, max_rows, {}};
    const KernelTable& kernel = kernel_table(kernel_);
    while (piece.cut.scanned < size) {
        if (!quotes_with_line_end(dialect_))
            kernel.skim_rows(dialect_, data, size, max_rows, state_, piece.cut);
        // Get past the block that the kernel refused, and the byte before it that it may have given back.
        const std::size_t resume = std::min(size, piece.cut.scanned + block_size + 1);
        while (piece.cut.scanned < resume) {
            if (!(dialect_.format == FormatId::csv ? step_csv(piece) : step_text(piece)))
                return piece.cut;
        }
    }
    if (at_eof && state_.row_begun)
        end_row(piece, 0);
    return piece.cut;
}

bool RowSplitter::step_text(Piece& piece) {
    if (piece.peek(0) != '\\')
        return step_unquoted(piece);

    switch (match_marker(piece)) {
    case Match::undecided:
        return piece.stop(CutStatus::more);
    case Match::no_period:
        return take_data(piece, std::min<std::size_t>(2, piece.size - piece.cut.scanned));
    case Match::no_line_end:
        return piece.stop(before_18() ? CutStatus::marker_corrupt : CutStatus::marker_not_alone);
    case Match::lf_for_crlf:
    case Match::wrong_line_end:
        return piece.stop(CutStatus::marker_wrong_line_end);
    case Match::complete:
        break;
    }
    return state_.row_begun && !before_18() ? piece.stop(CutStatus::marker_not_alone) : take_marker(piece);
}

bool RowSplitter::step_csv(Piece& piece) {
    const char byte = piece.peek(0);
    // Stock COPY looks beyond every CR, needed or not. That decides the line of an encoding error there.
    if (byte == '\r' && piece.awaits(1))
        return piece.stop(CutStatus::more);

    if (byte == '\\' && !state_.row_begun && before_18()) {
        const Match match = match_marker(piece);
        if (match == Match::undecided)
            return piece.stop(CutStatus::more);
        if (match == Match::wrong_line_end)
            return piece.stop(CutStatus::marker_wrong_line_end);
        if (match == Match::complete)
            return take_marker(piece);
        // Any other near miss is data.
    }

    state_.quotes.advance(byte, dialect_);
    if (!state_.quotes.in_quotes)
        return step_unquoted(piece);
    if (ends_quoted_line(piece))
        ++state_.current_line;
    return take_data(piece, 1);
}

bool RowSplitter::ends_quoted_line(const Piece& piece) const {
    const char byte = piece.peek(0);
    if (state_.line_end != LineEnd::any)
        return byte == (state_.line_end == LineEnd::lf ? '\n' : '\r');
    if (!piece.has_crlf(0))
        return byte == '\n' || byte == '\r';
    // A CRLF counts at its LF, unless that is the closing quote.
    QuoteState next = state_.quotes;
    next.advance('\n', dialect_);
    return !next.in_quotes;
}

bool RowSplitter::step_unquoted(Piece& piece) {
    const char byte = piece.peek(0);
    if (byte != '\n' && byte != '\r')
        return take_data(piece, 1);

    LineEnd found = byte == '\n' ? LineEnd::lf : LineEnd::cr;
    if (byte == '\r' && state_.line_end != LineEnd::lf && state_.line_end != LineEnd::cr) {
        if (piece.awaits(1))
            return piece.stop(CutStatus::more);
        if (piece.peek(1) == '\n')
            found = LineEnd::crlf;
    }
    if (state_.line_end == LineEnd::unknown)
        state_.line_end = found;
    if (state_.line_end != found && state_.line_end != LineEnd::any)
        return piece.stop(byte == '\n' ? CutStatus::stray_lf : CutStatus::stray_cr);
    return end_row(piece, terminator_size(found));
}

RowSplitter::Match RowSplitter::match_marker(const Piece& piece) const {
    if (piece.awaits(1))
        return Match::undecided;
    if (piece.peek(1) != '.')
        return Match::no_period;
    if (piece.awaits(2))
        return Match::undecided;

    char last = piece.peek(2);
    if (state_.line_end == LineEnd::crlf) {
        if (last != '\r')
            return last == '\n' ? Match::lf_for_crlf : Match::no_line_end;
        if (piece.awaits(3))
            return Match::undecided;
        last = piece.peek(3);
    }
    if (last != '\n' && last != '\r')
        return Match::no_line_end;
    if (state_.line_end == LineEnd::any)
        return last == '\r' && piece.awaits(3) ? Match::undecided : Match::complete;
    const char expected = state_.line_end == LineEnd::cr ? '\r' : '\n';
    return state_.line_end == LineEnd::unknown || last == expected ? Match::complete : Match::wrong_line_end;
}

bool RowSplitter::take_data(Piece& piece, std::size_t count) {
    piece.cut.scanned += count;
    state_.row_begun = true;
    return true;
}

// A marker does not set the style of line ends, so while that is unknown it takes only the CR of a CRLF.
bool RowSplitter::take_marker(Piece& piece) {
    marker_ended_row_ = state_.row_begun;
    if (marker_ended_row_)
        end_row(piece, 0);
    const bool crlf = state_.line_end == LineEnd::any && piece.has_crlf(2);
    piece.cut.scanned += 2 + terminator_size(crlf ? LineEnd::crlf : state_.line_end);
    return piece.stop(CutStatus::end_marker);
}

bool RowSplitter::end_row(Piece& piece, std::size_t terminator_bytes) {
    piece.cut.scanned += terminator_bytes;
    piece.cut.rows_end = piece.cut.scanned;
    state_.completed_line = state_.current_line++;
    state_.row_begun = false;
    return ++piece.cut.rows < piece.max_rows || piece.stop(CutStatus::row_limit);
}

} // namespace parallel_copy
