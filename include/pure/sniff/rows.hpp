// Splits a sample by COPY's rules. Unlike the scanners it takes any line end, and notes odd quoting.
#pragma once

#include "pure/scan/syntax.hpp"

#include <bit>
#include <string_view>
#include <vector>

namespace parallel_copy::sniff {

inline constexpr std::string_view usual_delimiters = ",\t;|";

constexpr bool is_delimited(FormatId format) {
    return format == FormatId::text || format == FormatId::csv;
}

struct Cell {
    std::string_view raw;
    std::string_view value; // Without the spaces and quotes around it. Escapes are left in.
    bool is_quoted = false;
    bool has_stray_quote = false; // One that does not enclose the whole field, and that COPY would drop.
};

struct Row {
    std::string_view text;
    std::uint64_t line = 0; // Where it starts.
    std::vector<Cell> cells;
    bool is_blank = false;
    bool is_cut = false; // It may go on beyond the sample.
    bool has_open_quote = false;
    bool has_stray_quote = false;

    std::size_t count_filled() const;
    const Cell* first_filled() const;
    bool ends_in_delimiter() const {
        return cells.size() > 1 && !cells.back().is_quoted && cells.back().value.empty();
    }
};

// A copy is a bookmark.
class RowReader {
public:
    RowReader(std::string_view text, bool is_whole, const Dialect& dialect)
        : rest_(text), is_whole_(is_whole), dialect_(dialect) {}

    bool read(Row& row);
    // Passes over blank rows, and one that is cut.
    bool read_filled(Row& row);
    // Ignores quotes, as skip_lines does.
    void skip_lines(std::uint64_t count);

    std::uint64_t lines_passed() const { return lines_passed_; }
    std::string_view rest() const { return rest_; }
    const Dialect& dialect() const { return dialect_; }
    bool saw_mixed_line_ends() const { return std::popcount(line_ends_) > 1; }

private:
    bool ends_field(char c) const { return c == dialect_.delimiter || c == '\n' || c == '\r'; }
    Cell take_text_cell();
    Cell take_csv_cell(Row& row);
    bool take_line_end();

    std::string_view rest_;
    bool is_whole_;
    Dialect dialect_;
    std::uint64_t lines_passed_ = 0;
    unsigned line_ends_ = 0; // A bit for each LineEnd.
};

// The offset of the quote that closes the one at `opening`, or else the text's size.
std::size_t find_closing_quote(std::string_view text, std::size_t opening, const Dialect& dialect);

// The delimiter that Excel's "sep=;" names in the text's first line, or NUL.
char announced_delimiter(std::string_view text);

} // namespace parallel_copy::sniff
