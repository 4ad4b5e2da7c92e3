#include "format/text/respeller.hpp"

#include "format/text/column_kinds.hpp"
#include "model/assignments.hpp"
#include "pure/decode/datetime.hpp"
#include "pure/sniff/values.hpp"
#include "server/session_settings.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/json.h"
#include "utils/pg_locale.h"
}

namespace parallel_copy {
namespace {

constexpr Respelled refusal{Respelled::Kind::refused};

std::string_view text_of(std::span<const char> characters) {
    return {characters.data(), characters.size()};
}

} // namespace

Respeller::Respeller(const InputPlan& plan, TupleDesc columns, EvidenceLog& log)
    : spelling_(plan.spelling), checks_(plan.checks),
      log_(log), templates_{DateTemplate(text_of(spelling_.date_format)),
                            DateTemplate(text_of(spelling_.timestamp_format))},
      quick_separators_(spelling_.separators), rules_(make_span<ValueRule>(columns->natts)) {
    std::ranges::fill(rules_, ValueRule{});
    if (plan.is_strict())
        return;
    // While nothing is known of the decimal separator, each number that has one is evidence.
    const Findings& findings = checks_.guesses.findings;
    if (checks_.guesses.is_open(Question::has_decimal_comma) &&
        !findings.shown(Question::has_decimal_comma) &&
        !findings.has({Question::has_decimal_comma, false, Support::presumed}))
        quick_separators_.decimal = '\0';
    buffer_.reserve(usual_size + iso_growth + 2 * input_padding);

    Array<FieldPlan> fields;
    fields.append(plan.fields);
    fields.append(operand_fields(plan.assignments));
    for (const TargetColumn& column : describe_columns(columns, fields.span())) {
        if (column.attribute == InvalidAttrNumber)
            continue;
        ValueRule& rule = rules_[column.attribute - 1] = rule_for(column.kind);
        if (auto slot = std::ranges::find(checks_.summed, column.attribute); slot != checks_.summed.end())
            rule.sum = static_cast<int16>(slot - checks_.summed.begin());
    }
}

ValueRule Respeller::rule_for(ColumnKind kind) const {
    using Start = ValueRule::Start;
    ValueRule rule{.kind = kind, .is_respelled = checks_.dialect_is_guessed && is_typed(kind)};
    const bool has_template = templates_[0].is_given() || templates_[1].is_given();
    if (is_numeric(kind)) {
        const bool has_other_marks = kind == ColumnKind::integer ? quick_separators_.thousands_size > 0
                                                                 : !quick_separators_.are_standard();
        rule.start = has_other_marks ? Start::with_standard_separators : Start::as_written;
        rule.is_respelled |= has_other_marks || spelling_.formatted_numbers ||
                             (kind == ColumnKind::money && spelling_.has_separators);
    } else if (is_dated(kind)) {
        const DateTemplate& own = template_for(kind);
        const std::optional<DateOrder> order = given_order(kind, false);
        const std::optional<bool> has_day_first = order ? order == DateOrder::dmy : has_day_first_;
        if (own.clashes_with_iso())
            rule.start = Start::nothing;
        else if (has_day_first && (!own.is_given() || (own.order() && own.ends_like_iso())))
            rule.start = *has_day_first ? Start::with_day_first : Start::with_month_first;
        rule.is_respelled |= has_template;
    } else if (holds_dates(kind) && (has_template || checks_.dialect_is_guessed)) {
        rule.start = Start::nothing;
        rule.is_respelled = true;
    }
    return rule;
}

bool Respeller::revise_rules() {
    if (has_day_first_ || !(has_day_first_ = log_.settled(Question::has_day_first)))
        return false;
    for (ValueRule& rule : rules_)
        rule.start = rule_for(rule.kind).start;
    return true;
}

Respelled Respeller::respell(ColumnKind kind, std::string_view text) {
    const std::string_view trimmed = without_spaces(text);
    if (checks_.dialect_is_guessed && trimmed.empty())
        return {Respelled::Kind::null};
    buffer_.reserve(text.size() + iso_growth + 2 * input_padding);
    if (is_numeric(kind))
        return respell_number(kind, text);
    if (holds_dates(kind))
        return respell_dates(kind == ColumnKind::dates ? ColumnKind::date : ColumnKind::timestamp, text);
    return is_dated(kind) ? respell_date(kind, trimmed) : Respelled{Respelled::Kind::text, trimmed};
}

Separators Respeller::separators_for(const NumberShape& shape, ColumnKind kind, std::string_view text) {
    Separators separators = spelling_.separators;
    const Guesses& guesses = checks_.guesses;
    if (auto clue =
            guesses.is_open(Question::has_decimal_comma) ? guesses.weigh_number(shape, kind) : std::nullopt)
        separators.decimal = log_.answer(*clue, text) ? ',' : '.';
    // With no word on the decimal separator, 1,234 is a thousand only where it can have no three places.
    const bool is_sure = checks_.dialect_is_guessed || spelling_.has_separators || kind != ColumnKind::number;
    const std::string_view mark =
        shape.either != '\0' && is_sure ? std::string_view(&shape.either, 1) : shape.thousands;
    if (guesses.groups_digits && !mark.starts_with(separators.decimal))
        separators.thousands_size =
            mark.copy(separators.thousands_bytes.data(), separators.thousands_bytes.size());
    return separators;
}

// The input function of money passes over any commas, so it gets nothing but a plain number.
Respelled Respeller::respell_number(ColumnKind kind, std::string_view text) {
    const bool is_money = kind == ColumnKind::money;
    const bool may_be_formatted = spelling_.formatted_numbers || is_money;
    BareNumber number = undress_number(text, is_money ? PGLC_localeconv()->currency_symbol : "");
    const bool is_dressed = number.digits != without_spaces(text).substr(number.is_negative ? 1 : 0);
    const std::optional<NumberShape> shape = may_be_formatted || (checks_.dialect_is_guessed && !is_dressed)
                                                 ? number_shape(number.digits)
                                                 : std::nullopt;
    if (!shape && !(is_money && spelling_.has_separators))
        number = {text};

    char* const out = buffer_.data();
    out[0] = '-';
    const std::size_t sign_size = number.is_negative ? 1 : 0;
    const std::size_t size = standardise_number(
        number.digits.data(), number.digits.size(),
        shape ? separators_for(*shape, kind, text) : spelling_.separators, out + sign_size);
    if (size == misplaced_separator)
        return refusal;
    const std::string_view digits(out + sign_size, size);
    const std::size_t point = std::min(digits.find('.'), size);
    if (is_money &&
        (size == 0 || digits.find_first_not_of("0123456789.") < size || digits.find('.', point + 1) < size))
        return refusal;
    if (is_money)
        out[sign_size + point] = money_point();
    // R writes 1e+05. With more digits it may be a spreadsheet's, which has rounded them.
    if (kind == ColumnKind::integer && shape && spelling_.formatted_numbers && size == 5 &&
        digits.substr(1, 2) == "e+" && digits[3] <= '1') {
        const auto zeros = static_cast<std::size_t>((digits[3] - '0') * 10 + digits[4] - '0');
        std::fill_n(out + sign_size + 1, zeros, '0');
        return written(sign_size + 1 + zeros);
    }
    const bool is_whole = kind == ColumnKind::integer && shape && spelling_.formatted_numbers && point > 0 &&
                          digits.find_first_not_of('0', point + 1) == std::string_view::npos;
    return written(sign_size + (is_whole ? point : size));
}

// Either template gives the order of day and month for all columns.
std::optional<DateOrder> Respeller::given_order(ColumnKind kind, bool has_short_year) const {
    for (const DateTemplate* given :
         {&template_for(kind), &template_for(ColumnKind::date), &template_for(ColumnKind::timestamp)}) {
        if (given->order() && (given->order() != DateOrder::ymd || has_short_year))
            return given->order();
    }
    return std::nullopt;
}

std::optional<DateOrder> Respeller::order_for(const DateShape& date, ColumnKind kind, std::string_view text) {
    if (const std::optional<DateOrder> order = given_order(kind, date.has_short_year))
        return order;
    const Guesses& guesses = checks_.guesses;
    if (!guesses.is_open(Question::has_day_first) || template_for(kind).is_given())
        return std::nullopt;
    if (guesses.may_begin_with_year(date)) {
        if (!guesses.date_style_is_chosen || guesses.date_style != DateOrder::ymd)
            log_.doubt(Doubt::short_year, text);
        return DateOrder::ymd;
    }
    const std::optional<Clue> clue = guesses.weigh_date(date);
    return clue && log_.answer(*clue, text) ? DateOrder::dmy : DateOrder::mdy;
}

Respelled Respeller::respell_date(ColumnKind kind, std::string_view text) {
    const DateTemplate& own = template_for(kind);
    if (std::size_t size = own.is_given() ? own.write_iso(text, buffer_.data()) : 0)
        return written(size);
    if (const std::optional<DateShape> date = own.has_time() ? std::nullopt : date_shape(text)) {
        if (const std::optional<DateOrder> order = order_for(*date, kind, text))
            return date->can_be(*order) ? written(date->write_iso(*order, buffer_.data())) : refusal;
    }

    const Respelled unchanged{Respelled::Kind::text, text};
    if (!own.is_given()) {
        // The server takes some serial numbers and counts of seconds for dates in far years.
        const bool is_count = text.size() != 8 && std::ranges::all_of(text, digits::is_digit);
        return checks_.dialect_is_guessed && is_count ? refusal : unchanged;
    }
    ParsedTimestamp iso{};
    if ((!own.clashes_with_iso() && decode_timestamp(text.data(), text.size(), iso)) ||
        sniff::is_one_of(text, {"infinity", "-infinity"}))
        return unchanged;
    return own.is_epoch() ? refusal : Respelled{Respelled::Kind::for_template, text};
}

// The punctuation of the array or range stays as it is, and so do words and bounds such as [0:2].
Respelled Respeller::respell_dates(ColumnKind kind, std::string_view text) {
    composed_.clear();
    while (!text.empty()) {
        Respelled part{Respelled::Kind::text, take_part(text)};
        const bool is_bounds = part.text.find(':') < part.text.size() &&
                               part.text.find_first_not_of("-0123456789:") >= part.text.size();
        if (!is_bounds && std::ranges::any_of(part.text, digits::is_digit))
            part = respell_date(kind, without_spaces(part.text));
        if (part.kind != Respelled::Kind::text)
            return refusal;
        composed_.append(part.text);
    }
    composed_.reserve(composed_.size() + input_padding);
    return {Respelled::Kind::text, {composed_.data(), composed_.size()}};
}

// Strictly, as to_timestamp() itself would pass over whatever is left when the template ends.
Respelled Respeller::apply_template(ColumnKind kind, std::string_view text, bool is_soft) {
    const std::string_view pattern = template_for(kind).text();
    Oid type = InvalidOid;
    int zone = 0;
    const std::optional<Datum> value = versions::parse_datetime_strictly(
        cstring_to_text_with_len(text.data(), static_cast<int>(text.size())),
        cstring_to_text_with_len(pattern.data(), static_cast<int>(pattern.size())), is_soft, type, zone);
    if (!value)
        return refusal;
    buffer_.reserve(MAXDATELEN + input_padding);
    const std::string_view iso = JsonEncodeDateTime(buffer_.data(), *value, type, &zone);
    // YYYY takes 19 for the year 19.
    return iso.starts_with("00") && text.find(iso.substr(0, 4)) == std::string_view::npos
               ? refusal
               : written(iso.size());
}

} // namespace parallel_copy
