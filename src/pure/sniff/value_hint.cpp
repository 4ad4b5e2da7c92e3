#include "pure/sniff/dates.hpp"
#include "pure/sniff/hints.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t max_value_size = 200;

std::string thousands_option(std::string_view mark) {
    // These cannot be told from a space in a message.
    if (mark == "\xC2\xA0")
        return "thousands_separator U&'\\00A0'";
    if (mark == "\xE2\x80\xAF")
        return "thousands_separator U&'\\202F'";
    return "thousands_separator " + literal(mark);
}

std::string hint_at_separators(const NumberShape& shape, ColumnKind kind, const Conventions& conventions) {
    if (shape.either != '\0') {
        const std::string_view mark(&shape.either, 1);
        if (mark == conventions.thousands_separator)
            return {};
        const std::string grouping = "If the " + std::string(mark == "," ? "comma" : "point") +
                                     " groups thousands, use " + thousands_option(mark);
        if (kind == ColumnKind::integer)
            return grouping + (mark == "." ? " with decimal_separator ','." : ".");
        if (shape.either == conventions.decimal_separator)
            return {};
        return grouping + ". If it starts a fraction, use decimal_separator " + literal(mark) + ".";
    }
    if (kind == ColumnKind::integer && shape.decimal != '\0')
        return {};
    const char decimal = shape.thousands == "." ? ',' : shape.thousands == "," ? '.' : shape.decimal;
    const bool needs_decimal = decimal != '\0' && decimal != conventions.decimal_separator;
    const std::string decimal_option = "decimal_separator " + literal(decimal);
    if (!shape.thousands.empty() && shape.thousands != conventions.thousands_separator)
        return "The number has thousands separators. Use " + thousands_option(shape.thousands) +
               (needs_decimal ? " with " + decimal_option : "") + ".";
    if (needs_decimal)
        return std::string("The number has a decimal ") + (decimal == ',' ? "comma" : "point") + ". Use " +
               decimal_option + ".";
    return {};
}

// No option reads these, but the cause is easily overlooked.
std::string hint_at_formatting(std::string_view value, ColumnKind kind, bool is_utf8) {
    constexpr std::string_view remedy = " Export plain numbers, without formatting.";
    if (is_utf8 && value.starts_with("\xE2\x88\x92") && number_shape(value.substr(3)))
        return "The number has a typographic minus sign." + std::string(remedy);
    if ((value.ends_with('-') && number_shape(value.substr(0, value.size() - 1))) ||
        (value.starts_with('(') && value.ends_with(')') && number_shape(value.substr(1, value.size() - 2))))
        return "The number is negative in an accounting format." + std::string(remedy);
    const std::size_t first = value.find_first_of("0123456789-");
    const std::size_t last = value.find_last_of("0123456789");
    if (first <= last && last < value.size()) {
        const std::string_view before = trim_name(value.substr(0, first));
        const std::string_view after = trim_name(value.substr(last + 1));
        if (number_shape(value.substr(first, last + 1 - first)) &&
            ((before.empty() && is_unit(after)) || (after.empty() && is_unit(before))))
            return "The number has a unit or currency sign." + std::string(remedy);
    }
    if (kind == ColumnKind::integer && (value.ends_with(".0") || value.ends_with(".00")) &&
        number_shape(value))
        return "The whole number is written with a fraction. Export it without, or load it into a numeric "
               "column.";
    return {};
}

std::string hint_at_date(std::string_view value, DateOrder order) {
    if (const std::optional<DateShape> date = date_shape(value)) {
        const std::optional<DateOrder> needed = other_order(*date, order);
        return needed ? "The date seems to start with the " + first_part(*needed) + ". Run " +
                            date_style(*needed) + " first."
                      : "";
    }
    const double number = number_value(value, '.').value_or(0);
    if (number >= 10000 && number < 80000)
        return "The value may be a spreadsheet's serial number for a date. Format the column as dates before "
               "exporting it.";
    return {};
}

} // namespace

std::string hint_at_value(const FailedRow& row, const Conventions& conventions) {
    if (row.column >= row.columns.size() || row.value.size() > max_value_size)
        return {};
    const ColumnKind kind = row.columns[row.column].kind;
    const std::string_view value = trim_name(row.value);
    if (kind == ColumnKind::text)
        return {};
    if (row.value.empty()) {
        if (conventions.dialect.format == FormatId::csv &&
            row.text.find(std::string(2, conventions.dialect.quote)) != std::string_view::npos)
            return "An empty string in quotes is not NULL. Use FORCE_NULL for column " +
                   shown(row.columns[row.column].name, row.is_utf8) + ".";
        return "The field is empty. If that stands for NULL, use NULL ''.";
    }
    if (value.empty())
        return "The field holds only spaces. If that stands for NULL, use NULL " + literal(row.value) + ".";
    if (is_null_word(value))
        return "If " + shown(row.value, row.is_utf8) + " stands for a missing value, use NULL " +
               literal(row.value) + ".";
    if (value.starts_with('#') && (value.ends_with('!') || value.ends_with('?') || value.ends_with("##")))
        return "The value is a spreadsheet's error. Correct the cell, or use NULL " + literal(row.value) +
               ".";
    if (is_dated(kind))
        return hint_at_date(value, conventions.date_order);
    if (!is_numeric(kind))
        return {};
    const std::optional<NumberShape> shape = number_shape(value);
    const std::string hint = shape && (row.is_utf8 || shape->thousands.size() <= 1)
                                 ? hint_at_separators(*shape, kind, conventions)
                                 : "";
    return hint.empty() ? hint_at_formatting(value, kind, row.is_utf8) : hint;
}

} // namespace parallel_copy::sniff
