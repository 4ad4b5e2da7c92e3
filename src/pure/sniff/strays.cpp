#include "pure/sniff/strays.hpp"

#include "pure/sniff/values.hpp"

#include <algorithm>
#include <cmath>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

// Each costs another reading of the rows above it. A word that comes more often is a value.
constexpr std::size_t max_total_labels = 3;

struct ColumnSum {
    double with_point = 0;
    double with_comma = 0;
    std::size_t filled = 0;
    std::size_t numbers = 0;

    void add(std::string_view value) {
        with_point += number_value(value, '.').value_or(0);
        with_comma += number_value(value, ',').value_or(0);
        filled += value.empty() ? 0 : 1;
        numbers += number_shape(value) ? 1 : 0;
    }

    bool equals(std::string_view value) const {
        const auto is_near = [value](double sum, char decimal) {
            const double total = number_value(value, decimal).value_or(0);
            return total != 0 &&
                   std::abs(total - sum) <= std::min(0.011, std::abs(total) / 1000) + std::abs(total) * 1e-9;
        };
        return 2 * numbers > filled && (is_near(with_point, '.') || is_near(with_comma, ','));
    }
};

} // namespace

bool StraySurvey::is_header(const Row& row) const {
    const FieldColumns& fields = layout_.fields;
    if (fields.size() < 2 || row.cells.size() < fields.size())
        return false;
    // Files that were joined keep their byte-order marks.
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    if (row.text.substr(row.text.starts_with(mark) ? mark.size() : 0) == layout_.header_text)
        return true;
    return inquiry_.given.header != HeaderUse::none &&
           std::equal(fields.begin(), fields.end(), row.cells.begin(),
                      [](const TargetColumn& column, const Cell& cell) {
                          return same_name(cell.value, column.name);
                      });
}

// The label alone proves nothing, as a firm may be called Total. It needs a sum beside it, or a last row that
// leaves empty what all others fill.
bool StraySurvey::is_total(const Row& row, RowReader after) const {
    std::vector<ColumnSum> sums(std::min(row.cells.size(), layout_.fields.size()));
    RowReader reader = layout_.data;
    std::size_t rows = 0;
    Row other;
    for (; reader.read_filled(other) && other.line < row.line; ++rows) {
        for (std::size_t i = 0; i < std::min(sums.size(), other.cells.size()); ++i)
            sums[i].add(other.cells[i].value);
    }
    const bool is_last = inquiry_.sample.is_whole_input && !after.read_filled(other);
    const bool has_number = std::any_of(row.cells.begin(), row.cells.end(), [](const Cell& cell) {
        return number_shape(cell.value).has_value();
    });
    for (std::size_t i = 0; i < sums.size(); ++i) {
        const std::string_view value = row.cells[i].value;
        if ((sums[i].equals(value) && (rows >= 2 || is_last)) ||
            (is_last && has_number && rows >= 2 && value.empty() && sums[i].filled == rows))
            return true;
    }
    return false;
}

bool StraySurvey::is_units(const Row& row, RowReader after) const {
    Row next;
    if (layout_.header == HeaderUse::none || row.count_filled() == 0 || !after.read_filled(next) ||
        next.cells.size() != row.cells.size())
        return false;
    return std::equal(row.cells.begin(), row.cells.end(), next.cells.begin(),
                      [](const Cell& cell, const Cell& below) {
                          return cell.value.empty() || (is_unit(cell.value) && number_shape(below.value));
                      });
}

void StraySurvey::add_spaces(const Row& row) {
    const std::size_t width = std::min(row.cells.size(), layout_.fields.size());
    // Some writers leave the space out before a quote, lest it become part of the value.
    const auto is_unspaced = [](const Cell& cell) {
        return !cell.raw.empty() && cell.raw[0] != ' ' && !cell.is_quoted;
    };
    if (std::any_of(row.cells.begin() + 1, row.cells.begin() + width, is_unspaced)) {
        ++unspaced_rows_;
        return;
    }
    bool has_space = false;
    bool has_quote = false;
    for (std::size_t i = 1; i < width; ++i) {
        const std::string_view raw = row.cells[i].raw;
        has_space |= raw.starts_with(' ');
        has_quote |= row.cells[i].is_quoted;
        if (layout_.fields[i].kind == ColumnKind::text && raw.starts_with(' '))
            spaced_text_.add(row.line, raw);
    }
    spaced_rows_ += has_space ? 1 : 0;
    quoted_rows_ += has_quote && !has_space ? 1 : 0;
}

void StraySurvey::add(const Row& row, const RowReader& after) {
    const auto note_if_stored = [&](Evidence& evidence, std::string_view value) {
        if (!evidence && inquiry_.fit(row, layout_.fields).misfits == 0)
            evidence.add(row.line, value);
    };
    add_spaces(row);
    if (row.has_stray_quote && !row.has_open_quote) {
        for (std::size_t i = 0; i < std::min(row.cells.size(), layout_.fields.size()); ++i) {
            const Cell& cell = row.cells[i];
            if (cell.has_stray_quote && cell.raw.starts_with("=\"") && cell.raw.ends_with('"'))
                guards_.add(row.line, cell.raw);
            else if (cell.has_stray_quote && !inquiry_.given.quote)
                note_if_stored(stray_quotes_, cell.raw);
        }
    }
    if (is_header(row))
        note_if_stored(headers_, row.text);
    if (rows_++ == 0) {
        if (is_units(row, after))
            note_if_stored(units_, row.text);
        if (row.text.starts_with("```"))
            note_if_stored(fences_, row.text);
    }
    const Cell* label = row.first_filled();
    if (label != nullptr && total_labels_ < max_total_labels && is_total_label(label->value)) {
        ++total_labels_;
        if (is_total(row, after))
            note_if_stored(totals_, row.text);
    }
}

MaybeProblem StraySurvey::check() const {
    const auto stray_line = [this](const Evidence& evidence, const std::string& what) {
        return Problem{line_name(evidence.line) + " seems to be " + what,
                       inquiry_.cite(evidence) + ", which would be stored as a row.",
                       "Remove the line. If it is data, give the options without dialect auto."};
    };
    const bool has_spaced_header = layout_.header_text.find(std::string{layout_.data.dialect().delimiter,
                                                                        ' '}) != std::string_view::npos;
    if (spaced_text_ && spaced_rows_ > 9 * unspaced_rows_ &&
        (spaced_rows_ >= quoted_rows_ || has_spaced_header)) {
        return Problem{"the input has a space after each delimiter",
                       inquiry_.cite(spaced_text_) + ", which would be stored with its leading space.",
                       "Remove the spaces. If they are data, give the options without dialect auto."};
    }
    if (guards_) {
        return Problem{
            "the input has values that are written as spreadsheet formulas",
            inquiry_.cite(guards_) + ", which would be read with its equals sign.",
            "Export plain values. If the equals signs are data, give the options without dialect auto."};
    }
    if (headers_)
        return stray_line(headers_, "a repeated header");
    if (stray_quotes_) {
        return Problem{"cannot tell what the quote inside a field on " + line_name(stray_quotes_.line) +
                           " means",
                       inquiry_.cite(stray_quotes_) +
                           ", whose quotes CSV would drop, joining any fields and lines between them.",
                       "Give QUOTE " + literal(layout_.data.dialect().quote) +
                           " to accept that, ESCAPE '\\' if backslashes escape quotes, or QUOTE E'\\b' if no "
                           "field is quoted."};
    }
    if (totals_)
        return stray_line(totals_, "a total");
    if (units_)
        return stray_line(units_, "a row of units");
    if (fences_)
        return stray_line(fences_, "a Markdown fence");
    return std::nullopt;
}

} // namespace parallel_copy::sniff
