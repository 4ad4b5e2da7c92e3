#include "pure/infer/value_type.hpp"

#include "pure/decode/datetime.hpp"
#include "pure/decode/number_forms.hpp"
#include "pure/decode/styled_times.hpp"
#include "pure/decode/uuid.hpp"
#include "pure/scan/syntax.hpp"
#include "pure/sniff/values.hpp"

#include <charconv>

#include "pure/base/no_server.hpp"

namespace parallel_copy::infer {
namespace {

using digits::is_digit;

// Longer values are no dates, and have no separators worth taking out.
constexpr std::size_t longest_rewritten = 64;
using Buffer = std::array<char, longest_rewritten + iso_growth + input_padding>;

// Well within what the type numeric holds, with any exponent of three digits.
constexpr std::size_t longest_number = 10000;

bool is_numeric(Type type) {
    return type >= Type::integer && type <= Type::not_finite;
}

std::size_t skip_digits(std::string_view& text) {
    const std::size_t count = std::ranges::find_if_not(text, is_digit) - text.begin();
    text.remove_prefix(count);
    return count;
}

bool skip_one_of(std::string_view& text, char one, char other) {
    const bool is_there = text.starts_with(one) || text.starts_with(other);
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
}

Type type_of_whole_number(std::string_view text) {
    constexpr std::size_t always_fits = 18;
    std::int64_t value = 0;
    return text.size() <= always_fits || std::from_chars(text.begin(), text.end(), value).ec == std::errc()
               ? Type::integer
               : Type::number;
}

// 007, +44 and 12E3 are codes, which a number would change.
Type type_of_plain_number(std::string_view text, bool is_marked = false) {
    std::string_view rest = text.substr(text.starts_with('-') ? 1 : 0);
    const bool begins_with_zero = rest.starts_with('0');
    const std::size_t whole_digits = skip_digits(rest);
    if ((begins_with_zero && whole_digits > 1) || text.size() > longest_number)
        return Type::text;
    if (rest.empty())
        return whole_digits > 0 ? type_of_whole_number(text) : Type::text;

    const bool has_point = skip_one_of(rest, '.', '.');
    if (has_point ? skip_digits(rest) == 0 : whole_digits == 0)
        return Type::text;
    if (skip_one_of(rest, 'e', 'E')) {
        const bool has_sign = skip_one_of(rest, '-', '+');
        const std::size_t exponent_digits = skip_digits(rest);
        if (exponent_digits == 0 || exponent_digits > 3 || !(has_point || has_sign || is_marked))
            return Type::text;
    }
    return rest.empty() ? Type::number : Type::text;
}

Type type_with_separators(std::string_view text, const Separators& separators) {
    if (separators.are_standard())
        return type_of_plain_number(text);
    if (text.size() > longest_rewritten)
        return Type::text;
    Buffer standard;
    const std::size_t size = standardise_number(text.data(), text.size(), separators, standard.data());
    return size == misplaced_separator ? Type::text : type_of_plain_number({standard.data(), size});
}

// Groups with no fraction may be an address, a list or a telephone number.
Type type_with_unknown_marks(std::string_view text, const Conventions& conventions) {
    const std::optional<NumberShape> shape = number_shape(text.substr(text.starts_with('-') ? 1 : 0));
    if (!shape || (!shape->thousands.empty() && text.find(shape->decimal) == std::string_view::npos))
        return Type::text;
    if (shape->either != '\0')
        return conventions.may_have_decimal_comma ? Type::either_number : type_of_plain_number(text);
    if (shape->decimal == ',' && !conventions.may_have_decimal_comma && shape->thousands.empty())
        return Type::text;

    Separators separators{.decimal = shape->decimal == ',' ? ',' : '.'};
    separators.thousands_size =
        shape->thousands.copy(separators.thousands_bytes.data(), separators.thousands_bytes.size());
    const Type type = type_with_separators(text, separators);
    return type == Type::number && shape->decimal == ',' ? Type::comma_number : type;
}

Type type_of_number(std::string_view text, const Conventions& conventions) {
    if (conventions.formatted_numbers)
        text = undress_number(text).digits;
    if (!conventions.is_guessed || !conventions.separators.are_standard())
        return type_with_separators(text, conventions.separators);
    const Type plain = type_of_plain_number(text);
    return plain == Type::integer || (plain == Type::number && !conventions.may_have_decimal_comma)
               ? plain
               : type_with_unknown_marks(text, conventions);
}

// The server would round what is finer than a microsecond.
bool has_lost_digits(std::string_view text) {
    constexpr std::size_t kept_digits = 6;
    std::string_view rest = text.substr(std::min(text.find('.'), text.size() - 1) + 1);
    const std::string_view fraction = rest;
    return fraction.substr(0, skip_digits(rest)).find_first_not_of('0', kept_digits) !=
           std::string_view::npos;
}

Type type_of_iso(std::string_view text) {
    ParsedTimestamp parsed{};
    if (!decode_timestamp(text.data(), text.size(), parsed) || has_lost_digits(text))
        return Type::text;
    return text.size() == datetime_detail::date_size ? Type::date
           : parsed.has_offset                       ? Type::zoned_timestamp
                                                     : Type::timestamp;
}

Type type_of_date(std::string_view text, const Conventions& conventions) {
    if (text.size() > longest_rewritten)
        return Type::text;
    for (const DateTemplate* given : {&conventions.date_format, &conventions.timestamp_format}) {
        // Any count would match.
        if (!given->is_given() || given->is_epoch())
            continue;
        Buffer iso{};
        if (const std::size_t size = given->write_iso(text, iso.data()))
            return type_of_iso({iso.data(), given->has_time() ? size : datetime_detail::date_size});
    }
    const std::optional<DateShape> date = conventions.is_guessed ? date_shape(text) : std::nullopt;
    if (!date)
        return type_of_iso(text);
    const DateOrder order = date->can_be(DateOrder::mdy) ? DateOrder::mdy : DateOrder::dmy;
    if (date->has_short_year || !date->can_be(order))
        return Type::text;
    Buffer iso{};
    return type_of_iso({iso.data(), date->write_iso(order, iso.data())});
}

Type type_of_string(std::string_view text, const Conventions& conventions) {
    constexpr std::size_t uuid_size = 36;
    constexpr std::size_t clock_size = 8;
    std::array<unsigned char, 16> bytes{};
    if (text.size() == uuid_size && decode_uuid(text.data(), text.size(), bytes.data()))
        return Type::uuid;
    // Without its seconds it may be a score or a length of time.
    std::int64_t microseconds = 0;
    if (text.size() >= clock_size && text[2] == ':' && decode_time(text, microseconds))
        return has_lost_digits(text) ? Type::text : Type::time;
    return type_of_date(text, conventions);
}

} // namespace

Type widen(Type one, Type other) {
    const auto [low, high] = std::minmax(one, other);
    if (low == high || low == Type::nothing || high == Type::document)
        return high;
    if (low == Type::date && high == Type::timestamp)
        return high;
    if (!is_numeric(low) || !is_numeric(high) || (low == Type::number && high == Type::comma_number))
        return Type::text;
    if (low == Type::integer)
        return high == Type::not_finite ? Type::either_number : high;
    return low;
}

Type type_of_text(std::string_view text, const Conventions& conventions) {
    if (text.empty())
        return Type::text;
    // A template such as YYYYMMDD matches numbers too, of which only some would be dates.
    if (const Type type = type_of_number(text, conventions); type != Type::text)
        return type;
    // PostgreSQL writes t and f. The capitals are as likely to stand for something else.
    if (text == "t" || text == "f" || sniff::is_one_of(text, {"true", "false"}))
        return Type::boolean;
    if (sniff::is_one_of(text, {"nan", "inf", "-inf", "infinity", "-infinity"}))
        return Type::not_finite;
    return type_of_string(text, conventions);
}

Type type_of_marked_number(std::string_view text) {
    const Type type = type_of_plain_number(text, true);
    return type == Type::text ? Type::document : type;
}

Type type_of_marked_string(std::string_view text, const Conventions& conventions) {
    return text.empty() ? Type::text : type_of_string(text, conventions);
}

} // namespace parallel_copy::infer
