// Each step rests on the one before: the delimiter, the quoting, titles and header, and then the values.
#include "pure/sniff/detect.hpp"

#include "pure/sniff/dates.hpp"
#include "pure/sniff/numbers.hpp"
#include "pure/sniff/strays.hpp"
#include "pure/sniff/syntax.hpp"

#include <type_traits>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using namespace sniff;

static_assert(std::is_trivially_destructible_v<Detection>, "the server's errors jump over it");

void record_dialect(const Dialect& dialect, ReadingOptions& options) {
    options.format = dialect.format;
    options.delimiter = dialect.delimiter;
    if (dialect.format == FormatId::csv && dialect.quote != '"')
        options.quote = dialect.quote;
    if (dialect.format == FormatId::csv && dialect.escape != dialect.quote)
        options.escape = dialect.escape;
}

MaybeProblem choose_blank_lines(const Inquiry& inquiry, const Evidence& blank, bool has_spaces,
                                ReadingOptions& options) {
    if (options.skip_blank_lines || (inquiry.columns.size() == 1 && !blank))
        return std::nullopt;
    const TargetColumn& column = inquiry.columns[0];
    const bool may_be_string = column.kind == ColumnKind::text &&
                               (has_spaces || options.format == FormatId::text || options.null_marker);
    if (inquiry.columns.size() == 1 && (!column.not_null || may_be_string)) {
        return Problem{"cannot tell whether the blank " + line_name(blank.line) + " is a row",
                       "With one column, a blank line may stand for a row without a value.",
                       "Give blank_lines keep to load such lines, or blank_lines skip to drop them."};
    }
    options.skip_blank_lines = true;
    return std::nullopt;
}

MaybeProblem survey_rows(const Inquiry& inquiry, const Layout& layout, DateOrder date_order,
                         ReadingOptions& options) {
    NumberSurvey numbers(inquiry, layout.fields);
    DateSurvey dates(inquiry, layout.fields, date_order);
    StraySurvey strays(inquiry, layout);
    Evidence blank;
    bool blank_has_spaces = false;
    std::size_t rows = 0;
    std::size_t trailing = 0;

    RowReader reader = layout.data;
    for (Row row; reader.read(row) && !row.is_cut;) {
        if (row.is_blank) {
            blank.add(row.line, row.text);
            blank_has_spaces |= !row.text.empty();
            continue;
        }
        ++rows;
        // The values of other rows may stand under the wrong columns.
        if (!inquiry.has_width(row, layout.fields.size()))
            continue;
        trailing += row.cells.size() == layout.fields.size() + 1 && row.ends_in_delimiter() ? 1 : 0;
        numbers.add(row);
        dates.add(row);
        strays.add(row, reader);
    }

    if (!options.trailing_delimiter && (layout.header_ends_in_delimiter || 2 * trailing > rows))
        options.trailing_delimiter = true;
    if (!options.any_line_ends && reader.saw_mixed_line_ends())
        options.any_line_ends = true;
    MaybeProblem problem = choose_blank_lines(inquiry, blank, blank_has_spaces, options);
    if (!problem)
        problem = strays.check();
    if (!problem)
        problem = numbers.choose(reader.dialect().delimiter, options);
    return problem ? problem : dates.check();
}

MaybeProblem choose_options(const Inquiry& inquiry, DateOrder date_order, ReadingOptions& options) {
    char delimiter = ',';
    MaybeProblem problem = choose_delimiter(inquiry, delimiter);
    Dialect dialect = plain_dialect(inquiry.given, delimiter);
    if (!problem)
        problem = choose_quoting(inquiry, dialect);
    record_dialect(dialect, options);

    const Layout layout = find_layout(inquiry, inquiry.reader(dialect));
    options.header = layout.header;
    if (layout.skip_lines > 0)
        options.skip_lines = layout.skip_lines;
    if (!problem)
        problem = layout.problem;
    return problem ? problem : survey_rows(inquiry, layout, date_order, options);
}

} // namespace

Detection detect_dialect(const Sample& sample, std::span<const TargetColumn> columns, DateOrder date_order,
                         const ReadingOptions& given) {
    Detection detection{.options = given};
    if (given.format && !is_delimited(*given.format))
        return detection;
    if (columns.empty()) {
        record_dialect(plain_dialect(given, given.delimiter.value_or(',')), detection.options);
        detection.options.header = given.header.value_or(HeaderUse::none);
        return detection;
    }
    const Inquiry inquiry{sample, columns, given, ColumnNames(columns)};
    if (const MaybeProblem problem = choose_options(inquiry, date_order, detection.options)) {
        detection.problem = sentence(problem->message, sample.is_utf8);
        detection.detail = sentence(problem->detail, sample.is_utf8);
        detection.remedy = sentence(problem->remedy, sample.is_utf8);
    }
    return detection;
}

} // namespace parallel_copy
