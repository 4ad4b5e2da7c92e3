#include "pure/sniff/evidence.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using namespace sniff;
using enum Question;
constexpr Support assumed = Support::assumed;
constexpr Support presumed = Support::presumed;

constexpr std::array questions{has_escapes, has_decimal_comma, has_day_first};

struct Wording {
    const char* message;
    std::array<const char*, 2> meanings; // By answer.
    const char* remedy;
};

constexpr std::array<Wording, question_count> question_wordings{{
    {"cannot tell whether the input is CSV or in text format",
     {"CSV, in which a backslash is data", "text format, in which a backslash is an escape"},
     "Give FORMAT text, or FORMAT csv with null_if ('\\N') if that stands for NULL, and with ESCAPE '\\' if "
     "backslashes escape within quotes."},
    {"cannot tell the decimal separator of the input's numbers",
     {"a decimal point", "a decimal comma"},
     "Give decimal_separator '.' or decimal_separator ','."},
    {"cannot tell the order of day and month in the input's dates",
     {"the month first", "the day first"},
     "Give date_format 'MM/DD/YYYY' or date_format 'DD/MM/YYYY'."},
}};

constexpr std::array<std::array<const char*, 3>, 6> doubt_wordings{{
    {"stands for NULL", "which would be stored as text.",
     "Give null_if with that word if it stands for NULL, or NULL '' if it is text."},
    {"stands for NULL", "which CSV would store as text.",
     "Give FORMAT text if backslashes are escapes throughout, or else null_if ('\\N'). If it is text, give "
     "NULL ''."},
    {"is a row", "and with one column a blank line may stand for a row without a value.",
     "Give blank_lines keep to load such lines, or blank_lines skip to drop them."},
    {"is a comment", "and the input begins with such lines.",
     "Give comment '#' to drop all such lines, or comment '' to load this one."},
    {"has a value to load", "in a field that the header does not name.",
     "Name the field in the header, or list the columns in the input's order and give HEADER true."},
    {"has the year first", "whose order of parts nothing shows.",
     "Give date_format 'YY-MM-DD', date_format 'DD-MM-YY' or date_format 'MM-DD-YY'."},
}};

bool is_before(const Witness& one, const Witness& other) {
    return std::pair(one.file, one.line) < std::pair(other.file, other.line);
}

} // namespace

Problem problem_with(Doubt doubt, const Witness& witness) {
    const auto& [what, why, remedy] = doubt_wordings[static_cast<std::size_t>(doubt)];
    const std::string subject =
        doubt <= Doubt::backslash_n ? sniff::shown(witness.value.view()) + " on " : "";
    return {"cannot tell whether " + subject + line_name(witness.line) + " " + what,
            cite(witness.line, witness.value.view()) + ", " + why, std::string(remedy), witness.line};
}

void Findings::forget(Question question, Support support) {
    witnesses_[slot({question, false, support})] = witnesses_[slot({question, true, support})] = {};
}

std::optional<bool> Findings::shown(Question question) const {
    const Witness& no = witness({question, false, Support::shown});
    const Witness& yes = witness({question, true, Support::shown});
    return no || yes ? std::optional(!no || (yes && is_before(yes, no))) : std::nullopt;
}

std::optional<Clue> Findings::first_for(Question question, bool answer) const {
    for (const Support support : {Support::shown, assumed, presumed}) {
        if (has({question, answer, support}))
            return Clue{question, answer, support};
    }
    return std::nullopt;
}

std::optional<Clue> Findings::contradiction(Question question) const {
    const std::optional<Clue> no = first_for(question, false);
    const std::optional<Clue> yes = first_for(question, true);
    return !no || !yes ? std::nullopt : is_before(witness(*no), witness(*yes)) ? yes : no;
}

std::optional<Clue> Findings::contradiction() const {
    for (const Question question : questions) {
        if (const std::optional<Clue> clue = contradiction(question))
            return clue;
    }
    return std::nullopt;
}

std::optional<Clue> Findings::unproved() const {
    for (const Question question : questions) {
        for (const bool answer : {false, true}) {
            if (has({question, answer, assumed}) && !shown(question))
                return Clue{question, answer, assumed};
        }
    }
    return std::nullopt;
}

Problem Findings::problem_with(Clue clue) const {
    const Wording& wording = question_wordings[static_cast<std::size_t>(clue.question)];
    const Witness& at = witness(clue);
    const auto describe = [&](Clue one) {
        const Witness& seen = witness(one);
        return (seen.file == at.file ? cite(seen.line, seen.value.view())
                                     : "Another file has " + sniff::shown(seen.value.view())) +
               (one.support == Support::shown ? ", which calls for " : ", which was read as if with ") +
               wording.meanings[one.answer ? 1 : 0] + ".";
    };
    const std::optional<Clue> other = first_for(clue.question, !clue.answer);
    return {std::string(wording.message),
            other
                ? describe(*other) + " " + describe(clue)
                : cite(at.line, at.value.view()) + ", which has two readings, and no other value settles it.",
            std::string(wording.remedy), at.line};
}

std::optional<Clue> Guesses::weigh_field(std::string_view raw, ColumnKind kind,
                                         const Dialect& dialect) const {
    if (raw == "\\N")
        return Clue{has_escapes, true, Support::shown};
    const bool is_csv = dialect.format == FormatId::csv;
    if (raw.empty() && is_csv)
        return Clue{has_escapes, false, is_typed(kind) ? Support::shown : presumed};
    // A value of text format may be in quotes too. There, one that held a delimiter or a line end is in
    // pieces.
    if (raw.starts_with(dialect.quote) &&
        (is_csv || raw.ends_with(dialect.quote) || std::ranges::count(raw, dialect.quote) % 2 == 1))
        return Clue{has_escapes, false, presumed};

    // These are what programs write when they escape. A backslash at the end was before a delimiter or line
    // end.
    constexpr std::string_view escaped = "\\nrtbfv0Z\n\r";
    std::size_t at = raw.find('\\');
    if (at == std::string_view::npos)
        return std::nullopt;
    if (at == 2 && raw[1] == ':' && !raw.substr(at).starts_with("\\\\")) // A path of Windows.
        return Clue{has_escapes, false, Support::shown};
    for (; at < raw.size() - 1; at = raw.find('\\', at + 2)) {
        if (escaped.substr(0, is_csv ? 7 : escaped.size()).find(raw[at + 1]) == std::string_view::npos &&
            raw[at + 1] != dialect.delimiter)
            return Clue{has_escapes, false, Support::shown};
    }
    return Clue{has_escapes, !is_csv, may_have_escapes ? assumed : presumed};
}

std::optional<Clue> Guesses::weigh_number(const NumberShape& shape, ColumnKind kind) const {
    if (shape.either == '\0') {
        // A fraction in an integer column is a bad value under both answers.
        if (shape.decimal == '\0' || (shape.has_fraction && kind == ColumnKind::integer))
            return std::nullopt;
        return Clue{has_decimal_comma, shape.decimal == ',', Support::shown};
    }
    if (!groups_digits)
        return Clue{has_decimal_comma, shape.either == ',', Support::shown};
    // Without three decimal places, the mark that is not the usual decimal one can only group thousands.
    const bool is_usual_mark = (shape.either == ',') == is_comma_usual;
    const bool is_customary =
        kind == ColumnKind::number
            ? is_usual_mark && !is_comma_usual
            : !is_usual_mark && ((shape.has_fraction && kind == ColumnKind::integer) || !is_comma_usual);
    return Clue{has_decimal_comma, is_comma_usual, is_customary ? presumed : assumed};
}

std::optional<Clue> Guesses::weigh_date(const DateShape& date) const {
    const bool may_be_dmy = date.can_be(DateOrder::dmy);
    if (may_be_dmy != date.can_be(DateOrder::mdy))
        return Clue{has_day_first, may_be_dmy, Support::shown};
    if (!may_be_dmy || date.parts[0] == date.parts[1])
        return std::nullopt;
    // Hardly anyone who writes 03.04.2024 means March, whatever the setting.
    if (date_style_is_chosen &&
        (date_style == DateOrder::dmy || (date_style == DateOrder::mdy && date.separator != '.')))
        return Clue{has_day_first, date_style == DateOrder::dmy, presumed};
    return Clue{has_day_first, date.separator == '.' || date_style == DateOrder::dmy, assumed};
}

// 24-03-04 may be ISO 8601 without its century.
bool Guesses::may_begin_with_year(const DateShape& date) const {
    return date.has_short_year && date.can_be(DateOrder::ymd) &&
           ((date_style_is_chosen && date_style == DateOrder::ymd) ||
            (date.separator == '-' && !(date_style_is_chosen && date.can_be(date_style))));
}

void Guesses::add_short_year(const DateShape& date, const Witness& seen) {
    if (!date.has_short_year)
        return;
    rules_out_year_first |=
        !date.can_be(DateOrder::ymd) || (date_style_is_chosen && date_style == DateOrder::dmy);
    short_year = short_year ? short_year : seen;
    first_parts.set(date.parts[0]);
    last_parts.set(date.parts[2]);
}

// 24/03/04 and 25/12/31 can be read with the day first, but years vary less than days.
bool Guesses::seems_to_begin_with_year() const {
    const auto spread = [](const std::bitset<100>& parts) {
        const std::string marks = parts.to_string();
        return marks.rfind('1') - marks.find('1');
    };
    return short_year && is_open(has_day_first) && !rules_out_year_first &&
           spread(first_parts) < spread(last_parts);
}

void Guesses::survey(RowReader& rows, Columns fields, std::uint32_t file) {

    RowReader reader = rows;
    for (Row row; reader.read(row) && !row.is_cut; rows = reader) {
        // The values of other rows may stand under the wrong columns.
        if (row.is_blank || row.is_malformed || row.cells.size() < fields.size() ||
            row.used_width() > fields.size())
            continue;
        for (std::size_t i = 0; i < fields.size(); ++i) {
            const Cell& cell = row.cells[i];
            const auto add = [&](std::optional<Clue> clue) {
                if (clue && is_open(clue->question) && !findings.has(*clue))
                    findings.add(*clue,
                                 {file, row.line, clue->question == has_escapes ? cell.raw : cell.value});
            };
            if (is_open(has_escapes) && (weighs_backslash_n || cell.raw != "\\N"))
                add(weigh_field(cell.raw, fields[i].kind, reader.dialect()));
            const std::string_view digits =
                is_numeric(fields[i].kind) ? undress_number(cell.value).digits : "";
            if (const std::optional<NumberShape> shape = number_shape(digits)) {
                add(weigh_number(*shape, fields[i].kind));
                const std::string_view mark =
                    shape->either != '\0' ? std::string_view(&shape->either, 1) : shape->thousands;
                if (!mark.empty())
                    saw_group_mark[std::ranges::find(group_marks, mark) - group_marks.begin()] = true;
                saw_formatted_number |= digits != cell.value.substr(cell.value[0] == '-' ? 1 : 0) ||
                                        (fields[i].kind == ColumnKind::integer && shape->decimal != '\0');
            }
            const auto add_date = [&](std::string_view text) {
                if (const auto date = date_shape(text); date && !may_begin_with_year(*date)) {
                    add(weigh_date(*date));
                    add_short_year(*date, {file, row.line, cell.value});
                }
            };
            if (is_dated(fields[i].kind))
                add_date(cell.value);
            for (std::string_view rest = cell.value; holds_dates(fields[i].kind) && !rest.empty();)
                add_date(without_spaces(take_part(rest)));
        }
    }
}

} // namespace parallel_copy
