#include "pure/sniff/rows.hpp"

#include "pure/scan/unescape.hpp"
#include "pure/sniff/columns.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

// Far more than a table has columns. It bounds the memory for a line of nothing but delimiters.
constexpr std::size_t max_cells = 4000;

bool is_filled(const Cell& cell) {
    return !cell.value.empty();
}

// Spares most values the search for each kind of space.
std::string_view trimmed(std::string_view text) {
    const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
    return text.empty() || (is_visible(text.front()) && is_visible(text.back())) ? text : trim_name(text);
}

} // namespace

std::size_t Row::count_filled() const {
    return std::count_if(cells.begin(), cells.end(), is_filled);
}

const Cell* Row::first_filled() const {
    const auto found = std::find_if(cells.begin(), cells.end(), is_filled);
    return found == cells.end() ? nullptr : &*found;
}

Cell RowReader::take_text_cell() {
    std::size_t size = 0;
    while (size < rest_.size() && !ends_field(rest_[size])) {
        if (rest_[size++] == '\\' && size < rest_.size()) {
            lines_passed_ += rest_[size] == '\n' ? 1 : 0;
            ++size;
        }
    }
    const std::string_view raw = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return {.raw = raw, .value = trimmed(raw)};
}

Cell RowReader::take_csv_cell(Row& row) {
    std::size_t size = 0;
    std::size_t opening = 0;
    std::size_t closing = 0;
    std::size_t quoted_parts = 0;
    for (; size < rest_.size() && !ends_field(rest_[size]); ++size) {
        if (rest_[size] != dialect_.quote)
            continue;
        ++quoted_parts;
        opening = size;
        size = closing = find_closing_quote(rest_, opening, dialect_);
        lines_passed_ += count_line_ends(rest_.substr(opening, closing - opening));
        if (closing == rest_.size()) {
            row.has_open_quote = true;
            break;
        }
    }
    Cell cell{.raw = rest_.substr(0, size)};
    cell.value = trimmed(cell.raw);
    if (quoted_parts > 0) {
        cell.is_quoted = quoted_parts == 1 && cell.value.data() == rest_.data() + opening &&
                         (row.has_open_quote || cell.value.size() == closing + 1 - opening);
        cell.has_stray_quote = !cell.is_quoted;
        if (cell.is_quoted)
            cell.value = trimmed(rest_.substr(opening + 1, closing - opening - 1));
    }
    rest_.remove_prefix(size);
    return cell;
}

bool RowReader::take_line_end() {
    if (rest_.empty())
        return false;
    const LineEnd end = rest_[0] == '\n'            ? LineEnd::lf
                        : rest_.starts_with("\r\n") ? LineEnd::crlf
                                                    : LineEnd::cr;
    // The sample may have been cut between CR and LF.
    if (is_whole_ || rest_ != "\r")
        line_ends_ |= 1U << static_cast<unsigned>(end);
    rest_.remove_prefix(end == LineEnd::crlf ? 2 : 1);
    ++lines_passed_;
    return true;
}

bool RowReader::read(Row& row) {
    // What psql sends after the rows of a script.
    if (rest_.empty() || rest_ == "\\." || rest_ == "\\.\n" || rest_ == "\\.\r\n")
        return false;
    const std::string_view start = rest_;
    row.line = lines_passed_ + 1;
    row.cells.clear();
    row.has_open_quote = row.has_stray_quote = false;
    while (true) {
        const Cell cell = dialect_.format == FormatId::csv ? take_csv_cell(row) : take_text_cell();
        row.has_stray_quote |= cell.has_stray_quote;
        if (row.cells.size() < max_cells)
            row.cells.push_back(cell);
        if (!rest_.starts_with(dialect_.delimiter))
            break;
        rest_.remove_prefix(1);
    }
    row.text = start.substr(0, start.size() - rest_.size());
    row.is_blank =
        std::all_of(row.text.begin(), row.text.end(), [this](char c) { return dialect_.is_blank(c); });
    row.is_cut = !take_line_end() && !is_whole_;
    return true;
}

bool RowReader::read_filled(Row& row) {
    while (read(row)) {
        if (!row.is_blank && !row.is_cut)
            return true;
    }
    return false;
}

void RowReader::skip_lines(std::uint64_t count) {
    for (; count > 0 && !rest_.empty(); --count) {
        const auto* end =
            std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; });
        rest_.remove_prefix(end - rest_.begin());
        take_line_end();
    }
}

std::size_t find_closing_quote(std::string_view text, std::size_t opening, const Dialect& dialect) {
    for (std::size_t i = opening + 1; i < text.size(); ++i) {
        if (text[i] == dialect.escape && i + 1 < text.size() &&
            (text[i + 1] == dialect.quote || text[i + 1] == dialect.escape))
            ++i;
        else if (text[i] == dialect.quote)
            return i;
    }
    return text.size();
}

char announced_delimiter(std::string_view text) {
    constexpr std::string_view prefix = "sep=";
    constexpr std::string_view possible = ",;\t|: ^~#!$%&*+/@";
    constexpr std::size_t longest_line = 4096;
    text = text.substr(0, longest_line);
    text = text.substr(0, text.find_first_of("\r\n"));
    if (text.size() > 2 && text.starts_with('"') && text.ends_with('"'))
        text = text.substr(1, text.size() - 2);
    if (text.size() <= prefix.size() || !same_name(text.substr(0, prefix.size()), prefix))
        return '\0';
    // A spreadsheet that saves such a file again fills the line up with delimiters.
    const char delimiter = text[prefix.size()];
    const bool is_alone = text.find_first_not_of(delimiter, prefix.size()) == std::string_view::npos;
    return is_alone && possible.find(delimiter) != std::string_view::npos ? delimiter : '\0';
}

} // namespace parallel_copy::sniff
