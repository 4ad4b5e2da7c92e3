// Splits a sample into rows and fields. Unlike the scanners it takes any line end, and goes on after a fault.
#pragma once

#include "pure/scan/syntax.hpp"

#include <bit>
#include <vector>

namespace parallel_copy::sniff {

inline constexpr std::string_view usual_delimiters = ",\t;|\x01";

struct Cell {
    std::string_view raw;   // Trimmed if the dialect says so.
    std::string_view value; // Without the spaces and quotes around it. Escapes are left in.
    bool is_quoted = false;
};

struct Row {
    std::string_view text;
    std::uint64_t line = 0; // Where it starts.
    std::vector<Cell> cells;
    bool is_blank = false; // Or a comment.
    bool is_cut = false;   // It may go on beyond the sample.
    bool has_open_quote = false;
    bool is_malformed = false; // A field has quotes that count as such, and yet do not enclose it.

    std::size_t count_filled() const;
    // Up to the last field that holds anything.
    std::size_t used_width() const;
};

// A copy is a bookmark.
class RowReader {
public:
    RowReader(std::string_view rows, bool is_whole, const Dialect& dialect, std::uint64_t line_before = 0)
        : rest_(rows), is_whole_(is_whole), dialect_(dialect), lines_passed_(line_before) {}

    bool read(Row& row);
    void skip_row();
    // Passes over blank rows, and one that is cut.
    bool read_filled(Row& row);
    // Up to so many of those, without moving on.
    std::vector<Row> peek_filled(std::size_t count) const;
    // Ignores quotes, as skip_lines does.
    void skip_lines(std::uint64_t count);

    std::uint64_t lines_passed() const { return lines_passed_; }
    std::string_view rest() const { return rest_; }
    const Dialect& dialect() const { return dialect_; }
    bool saw_mixed_line_ends() const { return std::popcount(line_ends_) > 1; }

private:
    bool ends_field(std::size_t at) const;
    Cell take_cell(Row& row);
    bool take_line_end();

    std::string_view rest_;
    bool is_whole_;
    Dialect dialect_;
    std::uint64_t lines_passed_;
    unsigned line_ends_ = 0; // A bit for each LineEnd.
};

// The offset of the quote that closes the one at `opening`, or else the text's size.
std::size_t find_closing_quote(std::string_view text, std::size_t opening, const Dialect& dialect);

// The delimiter that Excel's "sep=;" names in the text's first line, or NUL.
char announced_delimiter(std::string_view text);

} // namespace parallel_copy::sniff
