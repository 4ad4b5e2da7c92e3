#include "pure/sniff/numbers.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

// Evidence that is outnumbered by more than this may be a few bad rows.
constexpr std::size_t outlier_ratio = 4;

char opposite(char mark) {
    return mark == ',' ? '.' : ',';
}

std::size_t index_of(std::string_view mark) {
    return std::find(group_marks.begin(), group_marks.end(), mark) - group_marks.begin();
}

std::size_t index_of(char mark) {
    return index_of(std::string_view(&mark, 1));
}

} // namespace

void NumberSurvey::add(const Row& row) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), fields_.size()); ++i) {
        const std::string_view value = row.cells[i].value;
        if (!is_numeric(fields_[i].kind) || value == inquiry_.given.null_marker)
            continue;
        const std::optional<NumberShape> shape = number_shape(value);
        // A fraction in an integer column is a bad value under every convention.
        if (!shape || (shape->decimal != '\0' && fields_[i].kind == ColumnKind::integer) ||
            (shape->thousands.size() > 1 && !inquiry_.sample.is_utf8))
            continue;
        columns_[i].ungrouped += shape->is_long_ungrouped ? 1 : 0;
        if (shape->either != '\0') {
            mark(shape->either).either.add(row.line, value);
            ++columns_[i].maybe_grouped[index_of(shape->either)];
        }
        if (!shape->thousands.empty()) {
            ++grouped_[index_of(shape->thousands)];
            ++columns_[i].maybe_grouped[index_of(shape->thousands)];
        }
        if (shape->decimal != '\0')
            mark(shape->decimal).decimal.add(row.line, value);
        else if (shape->thousands == "," || shape->thousands == ".")
            mark(opposite(shape->thousands[0])).decimal.add(row.line, value);
    }
}

Problem NumberSurvey::ambiguity(char character) const {
    const Evidence& either = mark(character).either;
    return {"cannot tell what the number " + inquiry_.show(either.value) + " on " + line_name(either.line) +
                " means",
            std::string(character == ',' ? "Its comma" : "Its point") +
                " may start a fraction or group thousands, and the other numbers do not settle it.",
            "Give decimal_separator " + literal(character) + " or thousands_separator " + literal(character) +
                "."};
}

MaybeProblem NumberSurvey::choose_decimal(char delimiter, char& decimal) const {
    // Semicolons are the delimiter of the countries that write a decimal comma.
    const bool is_point_usual = delimiter != ';';
    const Mark& comma = mark(',');
    const Mark& point = mark('.');
    if (!comma.decimal && !point.decimal) {
        decimal = '.';
        if (comma.either && !(is_point_usual && point.either.count > outlier_ratio * comma.either.count))
            return ambiguity(',');
        return point.either && !is_point_usual ? MaybeProblem(ambiguity('.')) : std::nullopt;
    }

    decimal = comma.decimal.count > point.decimal.count ? ',' : '.';
    const Mark& chosen = mark(decimal);
    const Mark& other = mark(opposite(decimal));
    if (other.decimal && (2 * other.decimal.count >= chosen.decimal.count || other.either)) {
        return Problem{
            "the input's numbers have different decimal separators",
            inquiry_.cite(point.decimal) + ". " + inquiry_.cite(comma.decimal) + ".",
            "Write all numbers in one way, or give decimal_separator '.' or decimal_separator ','."};
    }
    // One odd value must not make all the others a thousand times as large.
    if (other.either.count <= outlier_ratio * chosen.decimal.count)
        return std::nullopt;
    const bool has_several_groups = grouped_[index_of(opposite(decimal))] > 0;
    if (decimal == '.' || !is_point_usual)
        return has_several_groups ? std::nullopt : MaybeProblem(ambiguity(opposite(decimal)));
    decimal = '.';
    return has_several_groups ? MaybeProblem(ambiguity('.')) : std::nullopt;
}

std::string_view NumberSurvey::choose_thousands(char decimal) const {
    std::string_view best;
    std::size_t best_count = 0;
    for (std::size_t index = 0; index < group_marks.size(); ++index) {
        std::size_t count = 0;
        std::size_t ungrouped = 0;
        for (const ColumnCounts& column : columns_) {
            count += column.maybe_grouped[index];
            ungrouped += column.maybe_grouped[index] > 0 ? column.ungrouped : 0;
        }
        // Where 1234 is written too, 1,234 is not known to be the same.
        const bool is_habit = grouped_[index] > 0 ? outlier_ratio * count >= ungrouped : ungrouped == 0;
        if (group_marks[index][0] != decimal && is_habit && count > best_count) {
            best = group_marks[index];
            best_count = count;
        }
    }
    return best;
}

MaybeProblem NumberSurvey::choose(char delimiter, ReadingOptions& options) const {
    const ReadingOptions& given = inquiry_.given;
    char decimal = '.';
    if (given.decimal_separator) {
        decimal = *given.decimal_separator;
    } else if (given.thousands_separator == "." || given.thousands_separator == ",") {
        decimal = opposite(given.thousands_separator.value_or(",")[0]);
    } else if (given.thousands_separator) {
        const auto count = [this](char c) { return mark(c).decimal.count + mark(c).either.count; };
        decimal = count(',') > count('.') ? ',' : '.';
    } else if (MaybeProblem problem = choose_decimal(delimiter, decimal)) {
        return problem;
    }
    // A point that the numbers show is noted too, as another file of a pattern may show a comma.
    if (decimal != '.' || mark('.').decimal)
        options.decimal_separator = decimal;

    const std::string_view thousands = choose_thousands(decimal);
    const bool is_decimal_known = given.decimal_separator || mark(decimal).decimal;
    if (!given.thousands_separator && !thousands.empty() &&
        (is_decimal_known || grouped_[index_of(thousands)] > 0))
        options.thousands_separator = thousands;
    return std::nullopt;
}

} // namespace parallel_copy::sniff
