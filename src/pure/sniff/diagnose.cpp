// Causes that concern the whole file or line come first, since they also explain a bad value.
#include "pure/sniff/diagnose.hpp"

#include "pure/sniff/fit.hpp"
#include "pure/sniff/hints.hpp"
#include "pure/sniff/values.hpp"
#include "pure/sniff/wording.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using namespace sniff;

constexpr std::size_t bytes_to_split = std::size_t{256} * 1024;

class Diagnosis {
public:
    Diagnosis(const FailedRow& failed, const Conventions& conventions)
        : failed_(failed), conventions_(conventions), dialect_(conventions.dialect), row_(split(dialect_)),
          types_(fit_types(row_, failed.columns)), names_(failed.columns) {}

    std::string hint() const {
        for (const auto cause : {&Diagnosis::runaway_quote, &Diagnosis::foreign_line, &Diagnosis::header,
                                 &Diagnosis::other_syntax, &Diagnosis::total_or_title,
                                 &Diagnosis::field_count, &Diagnosis::value}) {
            if (std::string hint = (this->*cause)(); !hint.empty())
                return hint;
        }
        return {};
    }

private:
    Row split(const Dialect& dialect) const {
        Row row;
        RowReader reader(failed_.text.substr(0, bytes_to_split), failed_.text.size() <= bytes_to_split,
                         dialect);
        if (!reader.read(row))
            row = {.cells = {Cell{}}, .is_blank = failed_.text.empty()};
        return row;
    }

    bool suits(const Row& row) const {
        const std::size_t width = failed_.columns.size();
        return (row.cells.size() == width || (row.cells.size() == width + 1 && row.ends_in_delimiter())) &&
               !row.has_open_quote;
    }

    bool is_at_top() const { return failed_.is_first_row && !failed_.has_header; }

    std::string runaway_quote() const { return hint_at_quote(failed_, dialect_); }

    std::string foreign_line() const {
        if (row_.is_blank && !row_.is_cut)
            return "The line is blank. Use blank_lines skip to drop such lines.";
        if (const char delimiter = announced_delimiter(failed_.text);
            delimiter != '\0' && failed_.is_first_row)
            return "The line names the delimiter for a spreadsheet. Use skip_lines 1 with DELIMITER " +
                   literal(delimiter) + ", or dialect auto.";
        if (failed_.is_utf8 && failed_.text.starts_with("\xEF\xBB\xBF") &&
            (failed_.fault != RowFault::bad_value || failed_.column == 0))
            return "The line starts with a byte-order mark, as happens where files were joined. Load the "
                   "files separately or by a pattern, or remove the mark.";
        if (failed_.text == "\x1A")
            return "The line is the end-of-file mark of DOS. Remove the last byte.";
        if (failed_.text.starts_with("```"))
            return "The line is a Markdown fence. Remove the fences around the data.";
        return {};
    }

    bool names_columns(const Row& row) const {
        const NameFit names = names_.fit(row);
        return 2 * names.close > row.count_filled() && (names.close >= 2 || failed_.columns.size() == 1);
    }

    std::string header() const {
        if (!names_columns(row_)) {
            const auto is_word = [](const Cell& cell) { return is_wordy(cell.value); };
            if (is_at_top() && suits(row_) && types_.fitting == 0 && types_.words > 0 &&
                std::all_of(row_.cells.begin(), row_.cells.end(), is_word))
                return "If the line is a header, use HEADER true.";
            return {};
        }
        if (!failed_.is_first_row)
            return "The line repeats the header, as happens where files were joined. Remove it, or load the "
                   "files by a pattern.";
        if (failed_.has_header)
            return "The line is the header, so what was skipped is a title. Use skip_lines " +
                   std::to_string(std::max<std::uint64_t>(failed_.last_line, 2) - 1) + ", or dialect auto.";
        const NameFit names = names_.fit(row_);
        if (names.in_place == names.close && row_.cells.size() == failed_.columns.size())
            return "The line is a header. Use HEADER true or header by_name.";
        return "The line is a header, whose fields are not the columns in their order. Use header by_name.";
    }

    std::string other_syntax() const {
        if (failed_.fault == RowFault::open_quote)
            return {};
        const bool is_text = dialect_.format == FormatId::text;
        const std::string format = is_text ? "FORMAT csv with " : "";
        const Dialect csv =
            is_text ? Dialect{.format = FormatId::csv, .delimiter = dialect_.delimiter} : dialect_;
        for (const char delimiter : usual_delimiters) {
            if (delimiter == dialect_.delimiter ||
                (failed_.fault == RowFault::bad_value && suits(row_) && failed_.columns.size() > 1))
                continue;
            const Row row = split({csv.format, delimiter, csv.quote, csv.escape});
            const TypeFit types = fit_types(row, failed_.columns);
            const bool is_likely = suits(row) ? row_.cells.size() == 1 || types.misfits == 0
                                              : row_.cells.size() == 1 && row.cells.size() > 2 &&
                                                    failed_.is_first_row && types.fitting > 0;
            if (row.cells.size() > 1 && (is_likely || names_columns(row)) &&
                !(failed_.columns.size() == 1 && number_shape(failed_.value)))
                return "The fields seem to be separated by " + literal(delimiter) + ", not " +
                       literal(dialect_.delimiter) + ". Use " + format + "DELIMITER " + literal(delimiter) +
                       ", or dialect auto.";
        }
        const auto reads_well = [this](const Dialect& dialect) {
            const Row row = split(dialect);
            return suits(row) && !row.has_stray_quote && fit_types(row, failed_.columns).misfits == 0 &&
                   std::any_of(row.cells.begin(), row.cells.end(),
                               [](const Cell& cell) { return cell.is_quoted; });
        };
        if (suits(row_) && types_.misfits == 0)
            return {};
        if (is_text)
            return reads_well(csv)
                       ? "The line has quoted fields, which text format does not know. Use FORMAT csv."
                       : "";
        if (dialect_.escape != '\\' && row_.has_stray_quote &&
            reads_well({csv.format, csv.delimiter, csv.quote, '\\'}))
            return "Backslashes seem to escape the quotes. Use ESCAPE '\\'.";
        if (dialect_.quote != '\'' && reads_well({csv.format, csv.delimiter, '\'', '\''}))
            return "The fields seem to be in single quotes. Use QUOTE ''''.";
        return {};
    }

    std::string total_or_title() const {
        const Cell* first = row_.first_filled();
        if (first == nullptr)
            return {};
        const bool is_label_at_fault =
            failed_.fault != RowFault::bad_value || trim_name(failed_.value) == first->value;
        if (!failed_.is_first_row && is_label_at_fault && is_total_label(first->value))
            return "The line seems to be a total. Remove it, or use on_error reject.";
        if (!failed_.is_first_row)
            return {};
        const auto is_unit_or_empty = [](const Cell& cell) {
            return cell.value.empty() || is_unit(cell.value);
        };
        if (failed_.has_header && suits(row_) &&
            std::all_of(row_.cells.begin(), row_.cells.end(), is_unit_or_empty))
            return "The line seems to give the columns' units. Remove it, or use on_error reject.";
        const bool is_lone_text =
            row_.count_filled() == 1 && failed_.columns.size() > 1 && first == row_.cells.data();
        const bool is_short_prose = row_.cells.size() < failed_.columns.size() && types_.words > 0;
        if (types_.fitting == 0 && is_wordy(first->value) &&
            (is_lone_text || is_short_prose || failed_.text.starts_with("# ")))
            return "If the line is a title, use skip_lines N to drop the lines above the header or data, or "
                   "dialect auto.";
        return {};
    }

    // Whether joining a number with the digits after it would put the row right.
    bool has_comma_in_number() const {
        if (dialect_.delimiter != ',' || row_.cells.size() != failed_.columns.size() + 1)
            return false;
        for (std::size_t i = 0; i < failed_.columns.size(); ++i) {
            const std::string_view left = row_.cells[i].raw;
            const std::string_view joined(left.data(), left.size() + 1 + row_.cells[i + 1].raw.size());
            if (failed_.columns[i].kind == ColumnKind::number && !left.empty() && !joined.ends_with(',') &&
                number_shape(joined))
                return true;
        }
        return false;
    }

    std::string field_count() const {
        if (failed_.fault == RowFault::too_few_fields)
            return "If the missing fields stand for NULL, use missing_fields pad.";
        if (failed_.fault != RowFault::too_many_fields)
            return {};
        if (suits(row_) && row_.ends_in_delimiter() && !row_.is_cut)
            return "The line ends with a delimiter. Use trailing_delimiter true.";
        if (has_comma_in_number())
            return "If a number has a decimal comma, it needs quotes or another delimiter, and "
                   "decimal_separator ','. To drop extra fields, use extra_fields ignore.";
        return "If a value holds the delimiter, it must be " +
               std::string(dialect_.format == FormatId::csv ? "quoted" : "escaped") +
               ". To drop extra fields, use extra_fields ignore.";
    }

    std::string value() const {
        return failed_.fault == RowFault::bad_value ? hint_at_value(failed_, conventions_) : "";
    }

    const FailedRow& failed_;
    const Conventions& conventions_;
    const Dialect& dialect_;
    Row row_;
    TypeFit types_;
    ColumnNames names_;
};

} // namespace

Sentence diagnose(const FailedRow& row, const Conventions& conventions) {
    if (!is_delimited(conventions.dialect.format))
        return {};
    return sentence(Diagnosis(row, conventions).hint(), row.is_utf8);
}

} // namespace parallel_copy
