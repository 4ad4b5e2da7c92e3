// Causes that concern the whole file or line come first, since they also explain a bad value.
#include "pure/sniff/diagnose.hpp"

#include "pure/decode/number_forms.hpp"
#include "pure/sniff/names.hpp"
#include "pure/sniff/values.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using namespace sniff;

constexpr std::size_t bytes_to_split = std::size_t{256} * 1024;

class Diagnosis {
public:
    Diagnosis(const FailedRow& failed, const Conventions& conventions)
        : failed_(failed), conventions_(conventions), dialect_(conventions.dialect),
          width_(failed.columns.size()), row_(split(dialect_)), types_(fit_types(row_, failed.columns)) {}

    std::string hint() const {
        std::string hint = hint_at_quote(failed_, dialect_);
        for (const auto cause : {&Diagnosis::foreign_line, &Diagnosis::header, &Diagnosis::other_syntax,
                                 &Diagnosis::title_or_footer, &Diagnosis::field_count})
            hint = hint.empty() ? (this->*cause)() : hint;
        return hint.empty() && failed_.fault == RowFault::bad_value ? hint_at_value(failed_, conventions_)
                                                                    : hint;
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
        return row.cells.size() >= width_ && row.used_width() <= width_ && !row.has_open_quote;
    }

    std::string foreign_line() const {
        if (row_.is_blank && !row_.is_cut)
            return "The line is blank. Use blank_lines skip to drop such lines.";
        if (const char delimiter = announced_delimiter(failed_.text);
            delimiter != '\0' && failed_.is_first_row)
            return "The line names the delimiter for a spreadsheet. Use skip_lines 1 with DELIMITER " +
                   literal(delimiter) + ", or dialect auto.";
        if (failed_.text.starts_with("\xEF\xBB\xBF") &&
            (failed_.fault != RowFault::bad_value || failed_.column == 0))
            return "The line starts with a byte-order mark, as happens where files were joined. Load the "
                   "files separately or by a pattern, or remove the mark.";
        if (failed_.text == "\x1A")
            return "The line is the end-of-file mark of DOS. Use dialect auto.";
        if (failed_.text.starts_with("```"))
            return "The line is a Markdown fence. Use comment '```'.";
        if (failed_.text.starts_with('#') && types_.fitting == 0 && !suits(row_))
            return "If all lines that begin with \"#\" are comments, use comment '#'.";
        return {};
    }

    // Returns whether most fields name a column, and sets whether any points to another than that in its
    // place.
    bool names_columns(const Row& row, bool& is_out_of_order) const {
        std::vector<std::string_view> names(row.cells.size());
        std::ranges::transform(row.cells, names.begin(), &Cell::value);
        std::vector<int> found(names.size());
        match_names(names, failed_.columns, found);
        is_out_of_order = names.size() != width_;
        for (std::size_t i = 0; i < names.size() && !is_out_of_order; ++i)
            is_out_of_order = found[i] >= 0 ? found[i] != static_cast<int>(i)
                                            : column_pointed_to(names[i], i, failed_.columns) >= 0;
        const std::size_t known = found.size() - std::ranges::count(found, no_column);
        return 2 * known > row.count_filled() && (known >= 2 || width_ == 1);
    }

    std::string header() const {
        bool is_out_of_order = false;
        const bool is_named = names_columns(row_, is_out_of_order);
        if (is_named && !failed_.is_first_row)
            return "The line repeats the header, as happens where files were joined. Use dialect auto.";
        if (is_named && failed_.has_header)
            return "The line is the header, so what was skipped is a title. Use dialect auto.";
        if (is_named)
            return is_out_of_order ? "The line is a header, whose fields are not the columns in their order. "
                                     "Use header by_name."
                                   : "The line is a header. Use HEADER true or header by_name.";
        if (!failed_.is_first_row || failed_.has_header || !suits(row_) || types_.fitting > 0 ||
            types_.words == 0 || !std::ranges::all_of(row_.cells, is_wordy, &Cell::value))
            return {};
        return is_out_of_order ? "If the line is a header, its fields seem to be in another order than the "
                                 "columns. List the columns in that order."
                               : "If the line is a header, use HEADER true.";
    }

    std::string other_syntax() const {
        if (failed_.fault == RowFault::open_quote)
            return {};
        const bool is_text = dialect_.format == FormatId::text;
        const Dialect csv{FormatId::csv, dialect_.delimiter, dialect_.quote, dialect_.escape};
        for (const char delimiter : usual_delimiters) {
            if (delimiter == dialect_.delimiter ||
                (failed_.fault == RowFault::bad_value && suits(row_) && width_ > 1))
                continue;
            const Row row = split({csv.format, delimiter, csv.quote, csv.escape});
            const TypeFit types = fit_types(row, failed_.columns);
            const bool is_likely = suits(row) ? row_.cells.size() == 1 || types.misfits == 0
                                              : row_.cells.size() == 1 && row.cells.size() > 2 &&
                                                    failed_.is_first_row && types.fitting > 0;
            bool ignored = false;
            if (row.cells.size() > 1 && (is_likely || names_columns(row, ignored)) &&
                !(width_ == 1 && is_number(failed_.value)))
                return "The fields seem to be separated by " + literal(delimiter) + ", not " +
                       literal(dialect_.whole_delimiter()) + ". Use " + (is_text ? "FORMAT csv with " : "") +
                       "DELIMITER " + literal(delimiter) + ", or dialect auto.";
        }
        const auto reads_well = [this](const Dialect& dialect) {
            const Row row = split(dialect);
            return suits(row) && !row.is_malformed && fit_types(row, failed_.columns).misfits == 0 &&
                   std::ranges::any_of(row.cells, &Cell::is_quoted);
        };
        if (suits(row_) && types_.misfits == 0)
            return {};
        if (is_text)
            return reads_well(csv)
                       ? "The line has quoted fields, which text format does not know. Use FORMAT csv."
                       : "";
        if (dialect_.escape != '\\' && row_.is_malformed &&
            reads_well({csv.format, csv.delimiter, csv.quote, '\\'}))
            return "Backslashes seem to escape the quotes. Use ESCAPE '\\'.";
        if (dialect_.quote != '\'' && reads_well({csv.format, csv.delimiter, '\'', '\''}))
            return "The fields seem to be in single quotes. Use QUOTE ''''.";
        return {};
    }

    // A row that merely lacks its last fields must not be taken for one of these.
    std::string title_or_footer() const {
        const std::string_view first = row_.cells[0].value;
        const bool is_lone_text =
            failed_.fault == RowFault::too_few_fields && row_.count_filled() == 1 && types_.fitting == 0;
        const bool has_label = types_.words > 0 && is_wordy(first) && row_.count_filled() < width_;
        if (failed_.is_first_row && !failed_.has_header && types_.fitting == 0 && (is_lone_text || has_label))
            return "If the line is a title, use skip_lines N to drop the lines above the header or data, or "
                   "dialect auto.";
        if (!failed_.is_first_row && (has_label || (is_lone_text && reads_like_note(first))))
            return "If the line is a total or a note after the data, use skip_footer N to drop the last N "
                   "rows.";
        return {};
    }

    // Dropping extra fields is never advised: one of them may be the rest of a value that lacks its quotes.
    std::string field_count() const {
        if (failed_.fault == RowFault::too_few_fields)
            return "If the missing fields stand for NULL, use missing_fields pad with blank_lines skip.";
        if (failed_.fault != RowFault::too_many_fields)
            return {};
        if (suits(row_) && !row_.is_cut)
            return "The line ends with a delimiter. Use trailing_delimiter true.";
        return std::string(
                   "If a value holds the delimiter, such as a number with a decimal comma, it must be ") +
               (dialect_.format == FormatId::csv ? "quoted" : "escaped") +
               ". Otherwise the table needs a column for each field.";
    }

    const FailedRow& failed_;
    const Conventions& conventions_;
    const Dialect& dialect_;
    std::size_t width_;
    Row row_;
    TypeFit types_;
};

} // namespace

Sentence diagnose(const FailedRow& row, const Conventions& conventions) {
    return Diagnosis(row, conventions).hint();
}

} // namespace parallel_copy
