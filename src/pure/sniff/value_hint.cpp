#include "pure/decode/number_forms.hpp"
#include "pure/sniff/diagnose.hpp"
#include "pure/sniff/values.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

std::string thousands_option(std::string_view mark) {
    // These cannot be told from a space in a message.
    return "thousands_separator " + (mark == "\xC2\xA0"       ? "U&'\\00A0'"
                                     : mark == "\xE2\x80\xAF" ? "U&'\\202F'"
                                                              : literal(mark));
}

std::string hint_at_number(std::string_view value, ColumnKind kind, const Conventions& conventions) {
    const std::string_view digits = undress_number(value).digits;
    const std::optional<NumberShape> shape = number_shape(digits);
    if (!shape) {
        const std::string_view start = digits.substr(0, digits.find_first_not_of("0123456789.,"));
        return is_number(start) && is_wordy(without_spaces(digits.substr(start.size())))
                   ? "The number has a unit. Export it without."
                   : "";
    }
    if (shape->either != '\0' && !conventions.thousands_separator.starts_with(shape->either) &&
        (kind == ColumnKind::integer || shape->either != conventions.decimal_separator)) {
        const std::string grouping = "If the " + std::string(shape->either == ',' ? "comma" : "point") +
                                     " groups thousands, use " + thousands_option({&shape->either, 1}) +
                                     (shape->either == '.' ? " with decimal_separator ','." : ".");
        return kind == ColumnKind::integer ? grouping
                                           : grouping + " If it starts a fraction, use decimal_separator " +
                                                 literal(shape->either) + ".";
    }
    if (kind == ColumnKind::integer && shape->has_fraction)
        return {};
    const bool needs_decimal = shape->decimal != '\0' && shape->decimal != conventions.decimal_separator;
    const std::string decimal_option = "decimal_separator " + literal(shape->decimal);
    if (!shape->thousands.empty() && shape->thousands != conventions.thousands_separator)
        return "The number has thousands separators. Use " + thousands_option(shape->thousands) +
               (needs_decimal ? " with " + decimal_option : "") + ".";
    if (needs_decimal)
        return std::string("The number has a decimal ") + (shape->decimal == ',' ? "comma" : "point") +
               ". Use " + decimal_option + ".";
    const bool is_plain = digits == value.substr(value.starts_with('-') || value.starts_with('+') ? 1 : 0);
    if (!is_plain || (kind == ColumnKind::integer && shape->decimal != '\0' && shape->thousands.empty()))
        return "The number is formatted for display. Use formatted_numbers true.";
    return {};
}

std::string hint_at_date(std::string_view value, ColumnKind kind, std::optional<DateOrder> order) {
    const std::string option = kind == ColumnKind::date ? "date_format" : "timestamp_format";
    if (const std::optional<DateShape> date = date_shape(value); date && order && !date->can_be(*order)) {
        const bool is_day_first = date->can_be(DateOrder::dmy);
        if (date->has_short_year && date->can_be(DateOrder::ymd) && date->separator == '-')
            return "Use date_format 'YY-MM-DD' if the year comes first, or date_format 'DD-MM-YY' if the day "
                   "does.";
        if (is_day_first || date->can_be(DateOrder::mdy))
            return std::string("The date seems to start with the ") +
                   (is_day_first ? "day. Use date_format 'DD/MM/YYYY'."
                                 : "month. Use date_format 'MM/DD/YYYY'.");
    }
    const double number = amount_of(value, '.').value_or(Amount{}).value;
    if (number >= 1e4 && number < 8e4)
        return "The value may be a spreadsheet's serial number for a date. Format the column as dates before "
               "exporting it.";
    if (number >= 1e8 && number < 1e13)
        return number < 1e10 ? "If the value counts seconds since 1970, use " + option + " 'epoch'."
                             : "If the value counts milliseconds since 1970, use " + option + " 'epoch_ms'.";
    const bool is_iso = value.size() >= 10 && value[4] == '-' && value[7] == '-';
    return is_figure(value) && !is_iso && !(date_shape(value) && date_shape(value)->after.empty())
               ? "To say how such values are written, use " + option +
                     " with a template as for to_timestamp()."
               : "";
}

// The markers that are given stay, or the hint for one would bring back the error for another.
std::string hint_at_marker(const FailedRow& row, const Conventions& conventions) {
    std::string markers;
    for (const Marker& marker : conventions.null_words)
        markers += literal(marker.view()) + ", ";
    const char quote = conventions.dialect.quote;
    const bool is_quoted = conventions.dialect.format == FormatId::csv &&
                           row.text.find(quote + std::string(row.value) + quote) != std::string_view::npos;
    const std::string forcing = "FORCE_NULL for column " + shown(row.columns[row.column].name);
    if (row.value.empty() && is_quoted)
        return "An empty string in quotes is not NULL. Use " + forcing + ".";
    return "If " + (row.value.empty() ? "an empty field" : shown(row.value)) +
           " stands for NULL in every column, use null_if (" + markers + literal(row.value) + ")" +
           (is_quoted ? " with " + forcing : "") + ".";
}

} // namespace

std::string hint_at_value(const FailedRow& row, const Conventions& conventions) {
    constexpr std::size_t max_value_size = 200;
    if (row.column >= row.columns.size() || row.value.size() > max_value_size ||
        row.columns[row.column].kind == ColumnKind::text)
        return {};
    const ColumnKind kind = row.columns[row.column].kind;
    const std::string_view value = without_spaces(row.value);
    if (value.empty() && !row.value.empty() && !conventions.dialect.trims)
        return "The field holds only spaces. If that stands for NULL, use trim true, or dialect auto.";
    if (value.empty() || is_null_word(value))
        return hint_at_marker(row, conventions);
    if (value.starts_with('#') && (value.ends_with('!') || value.ends_with('?') || value.ends_with("##")))
        return "The value is a spreadsheet's error. Correct the cell.";
    if (is_dated(kind))
        return hint_at_date(value, kind, conventions.date_order);
    return is_numeric(kind) ? hint_at_number(value, kind, conventions) : "";
}

} // namespace parallel_copy::sniff
