// Reads the whole row, however large, but keeps nothing of it.
#include "pure/scan/unescape.hpp"
#include "pure/sniff/diagnose.hpp"
#include "pure/sniff/rows.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

struct QuotedPart {
    std::size_t opening = 0;
    std::size_t closing = 0;
};

// After a lone quote, every later one has the opposite of its meaning. So the culprit is not the quote that
// is open at the end, but the first that takes in a line end without enclosing a field.
std::optional<QuotedPart> find_runaway(const FailedRow& row, const Dialect& dialect) {
    const std::string_view text = row.text;
    const bool has_wrong_count =
        row.fault == RowFault::too_few_fields || row.fault == RowFault::too_many_fields;
    std::optional<QuotedPart> suspect;
    for (std::size_t opening = text.find(dialect.quote); opening < text.size();) {
        if (dialect.keeps_stray_quotes && opening > 0 && !dialect.is_space(text[opening - 1]) &&
            text[opening - 1] != dialect.whole_delimiter().back()) {
            opening = text.find(dialect.quote, opening + 1);
            continue;
        }
        const std::size_t closing = find_closing_quote(text, opening, dialect);
        if (closing == text.size())
            return QuotedPart{opening, closing};
        const std::string_view inside = text.substr(opening, closing - opening);
        if (inside.find('\n') < inside.size() || inside.find('\r') < inside.size()) {
            const bool starts_field = opening == 0 || text[opening - 1] == dialect.delimiter;
            const bool ends_field = closing + 1 == text.size() || text[closing + 1] == dialect.delimiter;
            if (!starts_field || !ends_field)
                return QuotedPart{opening, closing};
            const std::size_t delimiters = std::count(inside.begin(), inside.end(), dialect.delimiter);
            if (!suspect && has_wrong_count && delimiters > 0 && delimiters + 1 >= row.columns.size())
                suspect = {opening, closing};
        }
        opening = text.find(dialect.quote, closing + 1);
    }
    return suspect;
}

} // namespace

std::string hint_at_quote(const FailedRow& row, const Dialect& dialect) {
    const std::optional<QuotedPart> part =
        dialect.format == FormatId::csv ? find_runaway(row, dialect) : std::nullopt;
    if (!part)
        return {};
    const std::string_view text = row.text;
    const std::uint64_t before = count_line_ends(text.substr(0, part->opening));
    const std::uint64_t inside = count_line_ends(text.substr(part->opening, part->closing - part->opening));
    const std::uint64_t all = before + inside + count_line_ends(text.substr(part->closing));
    // COPY does not count the line feeds inside a file's first row, as it does not know the line end yet.
    const std::uint64_t opened = (row.last_line > all ? row.last_line - all : 1) + before;

    std::string hint =
        "The quote that opens on " + line_name(opened) + ", at " + shown(text.substr(part->opening));
    hint += row.fault == RowFault::open_quote ? ", is not closed."
                                              : ", is not closed until " + line_name(opened + inside) + ".";
    const std::string_view line = text.substr(0, text.find('\n', part->opening));
    if (dialect.escape != '\\' && line.find(std::string{'\\', dialect.quote}) != std::string_view::npos)
        return hint + " If backslashes escape quotes, use ESCAPE '\\'.";
    if (part->opening > 0 && text[part->opening - 1] != dialect.delimiter && !dialect.keeps_stray_quotes)
        return hint + " If quotes within unquoted fields are data, use stray_quotes keep.";
    return hint + " Close it, or if it is data, " + (dialect.escape == dialect.quote ? "double" : "escape") +
           " it and quote the field.";
}

} // namespace parallel_copy::sniff
