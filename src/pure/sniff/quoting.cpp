// Tells COPY's text format from CSV, and finds the quote and escape of the latter.
#include "pure/sniff/layout.hpp"
#include "pure/sniff/syntax.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

struct Reading {
    std::size_t known_names = 0;
    std::size_t rows = 0;
    std::size_t good_rows = 0;
    std::size_t faults = 0; // Rows with a stray or unclosed quote.
    Evidence quoted;
    bool has_text_nulls = false;
};

Reading try_reading(const Inquiry& inquiry, const Dialect& dialect) {
    Layout layout = find_layout(inquiry, inquiry.reader(dialect));
    Reading reading{.known_names = layout.known_names};
    for (Row row; layout.data.read(row);) {
        reading.faults += row.has_stray_quote || (row.has_open_quote && !row.is_cut) ? 1 : 0;
        if (row.is_blank || row.is_cut)
            continue;
        ++reading.rows;
        reading.good_rows +=
            inquiry.has_width(row, layout.fields.size()) && inquiry.fit(row, layout.fields).misfits == 0 ? 1
                                                                                                         : 0;
        for (const Cell& cell : row.cells) {
            if (cell.is_quoted && !row.has_open_quote)
                reading.quoted.add(row.line, cell.raw);
            reading.has_text_nulls |= !cell.is_quoted && cell.raw == "\\N";
        }
    }
    return reading;
}

bool contains(const Inquiry& inquiry, std::string_view text) {
    return inquiry.sample.text.find(text) != std::string_view::npos;
}

struct Backslashes {
    Evidence nulls;
    Evidence escapes; // Those that COPY TO commonly writes.
    Evidence others;  // As in a Windows path or a regular expression.
    bool has_empty_fields = false;
    bool has_one_field = false;

    void add(std::uint64_t line, std::string_view raw) {
        constexpr std::string_view escaped = "\\nrt";
        for (std::size_t at = raw.find('\\'); at < raw.size(); at = raw.find('\\', at + 2)) {
            const bool is_escape = at + 1 < raw.size() && escaped.find(raw[at + 1]) != std::string_view::npos;
            const bool follows_drive = at == 2 && raw[1] == ':' && !raw.substr(at).starts_with("\\\\");
            (is_escape && !follows_drive ? escapes : others).add(line, raw);
        }
    }
};

Backslashes find_backslashes(const Inquiry& inquiry, const Dialect& dialect) {
    Layout layout = find_layout(inquiry, inquiry.reader(dialect));
    Backslashes found{.has_one_field = layout.fields.size() == 1};
    for (Row row; layout.data.read_filled(row);) {
        for (const Cell& cell : row.cells) {
            found.has_empty_fields |= cell.raw.empty();
            if (cell.raw == inquiry.given.null_marker)
                continue;
            if (cell.raw == "\\N")
                found.nulls.add(row.line, cell.raw);
            else
                found.add(row.line, cell.raw);
        }
    }
    return found;
}

MaybeProblem choose_format(const Inquiry& inquiry, Dialect& dialect) {
    const bool has_tabs = dialect.delimiter == '\t';
    if (!contains(inquiry, "\\") && !(has_tabs && contains(inquiry, "\"")))
        return std::nullopt;
    const Dialect text{.format = FormatId::text, .delimiter = dialect.delimiter};
    const Backslashes found = find_backslashes(inquiry, text);
    const bool has_only_escapes = found.escapes && !found.others;
    if (!found.nulls && !has_tabs && !(found.has_one_field && has_only_escapes))
        return std::nullopt;

    const Reading csv = try_reading(inquiry, dialect);
    const bool shows_csv = csv.quoted && (csv.faults == 0 || csv.quoted.count >= csv.rows);
    if (!found.nulls && !has_only_escapes) {
        // Quotes that enclose no field are data, and only the text format keeps them.
        if (csv.faults > 0 && !csv.quoted && !found.others && !found.has_empty_fields)
            dialect = text;
        return std::nullopt;
    }
    if (!shows_csv && !found.others && (has_tabs || (found.has_one_field && found.nulls))) {
        dialect = text;
        if (!inquiry.given.delimiter && announced_delimiter(inquiry.sample.text) == '\0')
            dialect.delimiter = '\t';
        return std::nullopt;
    }
    // What looks like a field of its own may lie within a quoted value.
    const bool nulls_are_quoted = !csv.has_text_nulls && csv.good_rows == csv.rows;
    if (shows_csv && (!found.nulls || nulls_are_quoted) && !has_tabs)
        return std::nullopt;
    return Problem{"cannot tell whether the input is CSV or in text format",
                   inquiry.cite(found.nulls ? found.nulls : found.escapes) +
                       ", whose backslash is an escape in text format and data in CSV.",
                   found.nulls ? "Give FORMAT text, or FORMAT csv with NULL '\\N'."
                               : "Give FORMAT text or FORMAT csv."};
}

// Only a field that starts with an apostrophe makes it worth reading the sample twice more.
bool may_have_single_quotes(const Inquiry& inquiry, char delimiter) {
    const std::string_view text = inquiry.sample.text;
    for (std::size_t at = text.find('\''); at < text.size(); at = text.find('\'', at + 1)) {
        if (at == 0 || text[at - 1] == delimiter || text[at - 1] == '\n' || text[at - 1] == '\r')
            return true;
    }
    return false;
}

MaybeProblem choose_quote(const Inquiry& inquiry, Dialect& dialect) {
    Dialect single = dialect;
    single.quote = '\'';
    single.escape = inquiry.given.escape.value_or('\'');
    const Reading usual = try_reading(inquiry, dialect);
    Reading other = try_reading(inquiry, single);
    if (other.faults > 0 && !inquiry.given.escape && contains(inquiry, "\\'")) {
        single.escape = '\\';
        other = try_reading(inquiry, single);
    }
    if (usual.quoted && usual.faults == 0 && usual.good_rows >= other.good_rows)
        return std::nullopt;
    const bool is_systematic = other.quoted && other.quoted.count >= other.rows;
    const bool reads_better = other.known_names > usual.known_names ||
                              (other.good_rows > usual.good_rows && other.good_rows == other.rows) ||
                              (is_systematic && other.good_rows > 2 * usual.good_rows);
    if (other.faults == 0 && reads_better) {
        dialect = single;
        return std::nullopt;
    }
    if (!is_systematic)
        return std::nullopt;
    return Problem{"cannot tell whether single quotes enclose the fields",
                   inquiry.cite(other.quoted) + ", whose quotes may be part of the value.",
                   "Give QUOTE '''' to remove them, or QUOTE '\"' to keep them."};
}

// Where neither reading is faultless, the stray quotes are reported with the rows that hold them.
void choose_escape(const Inquiry& inquiry, Dialect& dialect) {
    Dialect escaped = dialect;
    escaped.escape = '\\';
    if (try_reading(inquiry, dialect).faults > 0 && try_reading(inquiry, escaped).faults == 0)
        dialect = escaped;
}

} // namespace

MaybeProblem choose_quoting(const Inquiry& inquiry, Dialect& dialect) {
    const ReadingOptions& given = inquiry.given;
    if (!given.format && !given.quote && !given.escape) {
        if (MaybeProblem problem = choose_format(inquiry, dialect))
            return problem;
    }
    if (dialect.format != FormatId::csv)
        return std::nullopt;
    if (!given.quote && dialect.delimiter != '\'' && may_have_single_quotes(inquiry, dialect.delimiter)) {
        if (MaybeProblem problem = choose_quote(inquiry, dialect))
            return problem;
    }
    if (!given.escape && contains(inquiry, std::string{'\\', dialect.quote}))
        choose_escape(inquiry, dialect);
    return std::nullopt;
}

} // namespace parallel_copy::sniff
