// Each step rests on the one before: the syntax, titles and header, and then the values.
#include "pure/sniff/inquiry.hpp"

#include <type_traits>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using namespace sniff;
using enum Question;

static_assert(std::is_trivially_destructible_v<Detection>, "the server's errors jump over it");

void open_questions(const ReadingOptions& given, const Dialect& dialect, std::size_t width,
                    Guesses& guesses) {
    open_value_questions(given, guesses);
    guesses.open[static_cast<std::size_t>(has_escapes)] = !given.format;
    guesses.doubts_null_words = !given.null_marker;
    guesses.weighs_backslash_n =
        !given.null_marker && std::ranges::count(given.null_words, Marker("\\N")) == 0;
    guesses.may_have_escapes = (dialect.delimiter != ',' && dialect.delimiter != ';') || width == 1;
    guesses.is_comma_usual = dialect.delimiter == ';';
}

// Only \N shows COPY's text format, and it is looked for in that reading.
bool shows_text_format(const Inquiry& inquiry, Dialect dialect, Guesses guesses) {
    const std::optional<bool> earlier = guesses.findings.shown(has_escapes);
    if (inquiry.given.format || earlier || inquiry.sample.text.find("\\N") == std::string_view::npos)
        return earlier.value_or(false);
    dialect.format = FormatId::text;
    Layout layout = find_layout(inquiry, inquiry.reader(dialect));
    guesses.survey(layout.data, layout.fields, inquiry.sample.file);
    return guesses.findings.has({has_escapes, true, Support::shown}) &&
           !guesses.findings.contradiction(has_escapes);
}

void record_syntax(const Dialect& dialect, ReadingOptions& options) {
    options.format = dialect.format;
    options.delimiter = Token(dialect.whole_delimiter());
    if (dialect.trims)
        options.trim = true;
    if (dialect.format != FormatId::csv)
        return;
    options.keep_stray_quotes = dialect.keeps_stray_quotes;
    if (dialect.quote != '"')
        options.quote = dialect.quote;
    if (dialect.escape != dialect.quote)
        options.escape = dialect.escape;
}

// Under a header, words above columns of figures are their units.
Problem check_units(const Layout& layout, std::span<const Row> rows) {
    if (layout.header == HeaderUse::none || rows.size() < 2 || fit_types(rows[0], layout.fields).fitting > 0)
        return {};
    for (std::size_t i = 0; i < rows[0].cells.size(); ++i) {
        const std::string_view value = rows[0].cells[i].value;
        const auto has_figure = [i](const Row& row) {
            return i < row.cells.size() && is_figure(row.cells[i].value);
        };
        if (!value.empty() &&
            (is_figure(value) || is_null_word(value) || !std::ranges::all_of(rows.subspan(1), has_figure)))
            return {};
    }
    return {line_name(rows[0].line) + " seems to give units, not values",
            cite(rows[0].line, rows[0].text) + ".",
            "If it is no data, list the columns in the input's order and give skip_lines " +
                std::to_string(rows[0].line) +
                ", HEADER false. If it is data, give the options without dialect auto.",
            rows[0].line};
}

void survey_rows(const Inquiry& inquiry, Layout& layout, Detection& found) {
    const ReadingOptions& given = inquiry.given;
    ReadingOptions& options = found.options;
    const std::vector<Row> rows = layout.data.peek_filled(rows_to_compare);
    const std::size_t width = layout.fields.size();
    for (std::size_t i = 0; i < width; ++i) {
        const auto has_number = [i](const Row& row) {
            return i < row.cells.size() && is_number(row.cells[i].value);
        };
        found.figure_columns[layout.fields[i].attribute] =
            2 * std::ranges::count_if(rows, has_number) > std::ssize(rows);
    }
    const auto trails = [width](const Row& row) {
        return row.cells.size() > width && row.used_width() <= width;
    };
    if (layout.header_ends_in_delimiter || 2 * std::ranges::count_if(rows, trails) > std::ssize(rows))
        options.trailing_delimiter = given.trailing_delimiter.value_or(true);

    // With one column a blank line is a row's NULL, or an empty string, unless the column would refuse it.
    const TargetColumn& first = inquiry.columns[0];
    found.guesses.doubts_blank_lines =
        !given.skip_blank_lines && inquiry.columns.size() == 1 && !(first.not_null && is_typed(first.kind));
    found.guesses.doubts_hash_lines = !given.comment && layout.has_hash_titles;
    if (!found.guesses.doubts_blank_lines)
        options.skip_blank_lines = given.skip_blank_lines.value_or(true);
    if (!found.problem)
        found.problem = check_units(layout, rows);

    Findings& findings = found.guesses.findings;
    found.guesses.survey(layout.data, layout.fields, inquiry.sample.file);
    if (!given.any_line_ends && layout.data.saw_mixed_line_ends())
        options.any_line_ends = true;
    // The format is fixed by now, and with it what an empty field means.
    for (const Question question : {has_decimal_comma, has_day_first}) {
        if (findings.shown(question)) {
            findings.forget(question, Support::assumed);
            findings.forget(question, Support::presumed);
        }
    }
    if (findings.shown(has_decimal_comma) == true)
        options.decimal_separator = ',';
    if (const std::optional<Clue> clue = findings.contradiction(); clue && !found.problem)
        found.problem = findings.problem_with(*clue);
    if (!found.problem && found.guesses.seems_to_begin_with_year())
        found.problem = problem_with(Doubt::short_year, found.guesses.short_year);
}

} // namespace

void open_value_questions(const ReadingOptions& given, Guesses& guesses) {
    const bool marks_are_given =
        given.decimal_separator || given.thousands_separator == "," || given.thousands_separator == ".";
    const bool order_is_given =
        std::ranges::any_of(std::array{given.date_format, given.timestamp_format}, [](std::string_view text) {
            return DateTemplate(text).order().value_or(DateOrder::ymd) != DateOrder::ymd;
        });
    guesses.open = {false, !marks_are_given, !order_is_given};
    guesses.groups_digits = !given.thousands_separator;
}

Detection detect_dialect(const Sample& sample, Columns columns, const ReadingOptions& given,
                         const Guesses& guesses) {
    Detection found{.options = given, .guesses = guesses};
    if (columns.empty()) {
        record_syntax(plain_dialect(given, given.delimiter.value_or(Token(",")).view()), found.options);
        found.options.header = given.header.value_or(HeaderUse::none);
        return found;
    }
    const Inquiry inquiry{sample, columns, given, ColumnNames(columns)};
    Dialect dialect;
    found.problem = choose_syntax(inquiry, dialect);
    open_questions(given, dialect, columns.size(), found.guesses);
    if (shows_text_format(inquiry, dialect, found.guesses))
        dialect.format = FormatId::text;
    // COPY writes no other delimiter into a file of one column.
    if (dialect.format == FormatId::text && !given.delimiter && columns.size() == 1 &&
        dialect.delimiter == ',')
        dialect.delimiter = '\t';
    record_syntax(dialect, found.options);

    Layout layout = find_layout(inquiry, inquiry.reader(dialect));
    found.options.header = layout.header;
    found.heading = layout.heading;
    if (layout.skip_lines > 0)
        found.options.skip_lines = layout.skip_lines;
    if (!found.problem)
        found.problem = layout.problem;
    survey_rows(inquiry, layout, found);
    return found;
}

} // namespace parallel_copy
