#include "pure/sniff/rows.hpp"

#include "pure/decode/number_forms.hpp"
#include "pure/scan/unescape.hpp"

#include <algorithm>
#include <strings.h>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

// Far more than a table has columns. It bounds the memory for a line of nothing but delimiters.
constexpr std::size_t max_cells = 4000;

} // namespace

std::size_t Row::count_filled() const {
    return std::ranges::count_if(cells, [](const Cell& cell) { return !cell.value.empty(); });
}

std::size_t Row::used_width() const {
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].value.empty())
        --width;
    return width;
}

inline bool RowReader::ends_field(std::size_t at) const {
    return at >= rest_.size() || rest_[at] == '\n' || rest_[at] == '\r' ||
           (rest_[at] == dialect_.delimiter && rest_.substr(at).starts_with(dialect_.long_delimiter.view()));
}

Cell RowReader::take_cell(Row& row) {
    while (dialect_.trims && !rest_.empty() && dialect_.is_space(rest_[0]))
        rest_.remove_prefix(1);
    const bool is_csv = dialect_.format == FormatId::csv;
    std::size_t size = 0;
    std::size_t quoted_parts = 0;
    std::size_t closing = 0;
    for (; !ends_field(size); ++size) {
        if (!is_csv && rest_[size] == '\\') {
            size += size + 1 < rest_.size() ? 1 : 0;
        } else if (is_csv && rest_[size] == dialect_.quote && (size == 0 || !dialect_.keeps_stray_quotes)) {
            ++quoted_parts;
            closing = find_closing_quote(rest_, size, dialect_);
            lines_passed_ += count_line_ends(rest_.substr(size, closing - size));
            row.has_open_quote = closing == rest_.size();
            size = row.has_open_quote ? closing - 1 : closing;
        }
    }
    std::string_view raw = rest_.substr(0, size);
    rest_.remove_prefix(size);
    while ((dialect_.trims || (quoted_parts > 0 && dialect_.keeps_stray_quotes)) && !raw.empty() &&
           dialect_.is_space(raw.back()))
        raw.remove_suffix(1);
    const bool is_quoted = quoted_parts == 1 && raw[0] == dialect_.quote && closing + 1 >= raw.size();
    row.is_malformed |= quoted_parts > 0 && !is_quoted;
    return {raw, without_spaces(is_quoted ? raw.substr(1, closing - 1) : raw), is_quoted};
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
    // What psql sends after the rows of a script, and what DOS puts after a file.
    if (rest_.empty() || rest_ == "\\." || rest_ == "\\.\n" || rest_ == "\\.\r\n" || rest_ == "\x1A")
        return false;
    const std::string_view start = rest_;
    row.line = lines_passed_ + 1;
    row.cells.clear();
    row.has_open_quote = row.is_malformed = false;
    if (dialect_.is_comment(start))
        rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    for (const std::string_view gap = dialect_.whole_delimiter();; rest_.remove_prefix(gap.size())) {
        const Cell cell = take_cell(row);
        if (row.cells.size() < max_cells)
            row.cells.push_back(cell);
        if (!rest_.starts_with(gap[0]))
            break;
    }
    row.text = start.substr(0, start.size() - rest_.size());
    row.is_blank = dialect_.is_blank(row.text) || dialect_.is_comment(row.text);
    row.is_cut = !take_line_end() && !is_whole_;
    return true;
}

void RowReader::skip_row() {
    Row row;
    read(row);
}

std::vector<Row> RowReader::peek_filled(std::size_t count) const {
    RowReader reader = *this;
    std::vector<Row> rows;
    for (Row row; rows.size() < count && reader.read_filled(row);)
        rows.push_back(row);
    return rows;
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
    if (text.size() <= prefix.size() || strncasecmp(text.data(), prefix.data(), prefix.size()) != 0)
        return '\0';
    // A spreadsheet that saves such a file again fills the line up with delimiters.
    const char delimiter = text[prefix.size()];
    const bool is_alone = text.find_first_not_of(delimiter, prefix.size()) == std::string_view::npos;
    return is_alone && possible.find(delimiter) != std::string_view::npos ? delimiter : '\0';
}

} // namespace parallel_copy::sniff
