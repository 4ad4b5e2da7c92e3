#include "pure/decode/styled_times.hpp"

#include "pure/decode/datetime.hpp"

#include <utility>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using namespace datetime_detail;

constexpr std::int64_t microseconds_per_hour = 3600 * microseconds_per_second;

[[gnu::always_inline]] inline bool take(std::string_view& text, std::string_view wanted) {
    const bool is_there = text.starts_with(wanted);
    text.remove_prefix(is_there ? wanted.size() : 0);
    return is_there;
}

// Takes up to eight digits, and returns how many.
[[gnu::always_inline]] inline std::size_t take_number(std::string_view& text, std::uint32_t& value) {
    using namespace digits;
    const std::uint64_t word = load_digits(text.data());
    const std::size_t count = std::min(count_leading_digits(word), text.size());
    value = count == 0 ? 0 : static_cast<std::uint32_t>(value_of(align_right(word, count)));
    text.remove_prefix(count);
    return count;
}

bool is_date_separator(char c) {
    return c >= '-' && c <= '/';
}

// The server's own output has fixed places, which need no search.
[[gnu::always_inline]] inline bool take_full_date(std::string_view& text,
                                                  std::array<std::uint32_t, 3>& numbers) {
    constexpr Pattern day_and_month("99/99/99");
    constexpr Pattern up_to_year("/99/9999"); // the same text, two characters on
    const std::uint64_t to_slashes =
        static_cast<unsigned char>(text.data()[2] ^ '/') * std::uint64_t{0x1000001};
    const std::uint64_t head = day_and_month.load(text.data()) ^ to_slashes << 16;
    const std::uint64_t tail = up_to_year.load(text.data() + 2) ^ to_slashes;
    if (text.size() < date_size || !is_date_separator(text[2]) || !day_and_month.matches(head) ||
        !up_to_year.matches(tail))
        return false;
    numbers = {two_digits_at(head, 0), two_digits_at(head, 3),
               two_digits_at(tail, 4) * 100 + two_digits_at(tail, 6)};
    text.remove_prefix(date_size);
    return true;
}

[[gnu::always_inline]] inline bool take_date(std::string_view& text, FirstField first, std::int32_t& days) {
    std::array<std::uint32_t, 3> numbers{};
    if (!take_full_date(text, numbers)) {
        const std::size_t first_size = take_number(text, numbers[0]);
        if (text.empty() || !is_date_separator(text[0]))
            return false;
        const std::string_view separator(text.data(), 1);
        text.remove_prefix(1);
        if (!digits::size_within(take_number(text, numbers[1]), 2) || !take(text, separator))
            return false;
        const std::size_t last_size = take_number(text, numbers[2]);
        if (first_size == 4 && digits::size_within(last_size, 2))
            return numbers[1] <= 12 && count_days(numbers[0], numbers[1], numbers[2], days);
        if (!digits::size_within(first_size, 2) || last_size != 4)
            return false;
    }
    const std::uint32_t month = first == FirstField::day ? numbers[1] : numbers[0];
    const std::uint32_t day = first == FirstField::day ? numbers[0] : numbers[1];
    return first != FirstField::year && month <= 12 && count_days(numbers[2], month, day, days);
}

// Takes :MM or :MM:SS[.fraction], and gives the time into the hour.
[[gnu::always_inline]] inline bool take_minutes(std::string_view& text, bool needs_seconds,
                                                std::int64_t& microseconds) {
    constexpr Pattern pattern(":59:59..");
    const std::uint64_t word = pattern.load(text.data());
    const bool has_seconds = text.size() >= 6 && pattern.matches(digits::keep_first(word, 6));
    if (!has_seconds && (needs_seconds || text.size() < 3 || !pattern.matches(digits::keep_first(word, 3))))
        return false;
    const std::uint64_t clock = digits::keep_first(word, has_seconds ? 6 : 3);
    microseconds = (two_digits_at(clock, 1) * 60 + two_digits_at(clock, 4)) * microseconds_per_second;
    text.remove_prefix(has_seconds ? 6 : 3);
    if (!has_seconds || !take(text, "."))
        return true;

    std::int64_t fraction = 0;
    const std::size_t count = read_fraction(text.data(), text.size(), fraction);
    microseconds += fraction;
    text.remove_prefix(count);
    return count > 0;
}

[[gnu::always_inline]] inline bool take_time(std::string_view& text, std::uint32_t& hour,
                                             std::int64_t& rest) {
    constexpr Pattern two_digits("29......");
    const std::uint64_t word = digits::keep_first(two_digits.load(text.data()), 2);
    if (text.size() >= 2 && two_digits.matches(word)) [[likely]] {
        hour = two_digits_at(word, 0);
        text.remove_prefix(2);
    } else if (take_number(text, hour) != 1) {
        return false;
    }
    return hour < 24 && take_minutes(text, false, rest);
}

bool is_letter(char c) {
    return static_cast<unsigned char>((c | 0x20) - 'a') < 26;
}

bool read_zone(std::string_view text, StyledTimestamp& out) {
    if (text.size() < 3 || text[0] != ' ' || !is_letter(text[1])) {
        out.has_offset = !text.empty();
        return text.empty() || read_offset(text.data(), text.size(), out.offset);
    }
    out.zone = text.substr(1);
    return out.zone.size() <= max_zone_letters && std::all_of(out.zone.begin(), out.zone.end(), is_letter);
}

bool read_meridiem_or_zone(std::string_view text, std::uint32_t& hour, StyledTimestamp& out) {
    const bool is_afternoon = text == " PM" || text == " pm";
    if (!is_afternoon && text != " AM" && text != " am")
        return read_zone(text, out);
    out.has_words = true;
    const bool is_on_dial = digits::size_within(hour, 12);
    hour = hour % 12 + (is_afternoon ? 12 : 0);
    return is_on_dial;
}

// Each name is three letters and a space. Returns its number from 1, or 0.
std::uint32_t take_name(std::string_view& text, std::string_view names) {
    for (std::size_t i = 0; i < names.size(); i += 4) {
        if (take(text, {&names[i], 4}))
            return static_cast<std::uint32_t>(i / 4 + 1);
    }
    return 0;
}

// The server does not compare the weekday with the date. It would take "2003-05" for part of another date.
bool take_named_date(std::string_view& text, std::int32_t& days, std::uint32_t& hour, std::int64_t& rest) {
    constexpr std::string_view month_names = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ";
    if (take_name(text, "Mon Tue Wed Thu Fri Sat Sun ") == 0)
        return false;
    std::uint32_t month = take_name(text, month_names);
    std::uint32_t day = 0;
    std::uint32_t year = 0;
    if (take_number(text, day) != 2 || !take(text, " "))
        return false;
    month = month != 0 ? month : take_name(text, month_names);
    return take_time(text, hour, rest) && take(text, " ") && take_number(text, year) == 4 &&
           (text.empty() || text[0] == ' ') && count_days(year, month, day, days);
}

} // namespace

bool decode_styled_date(std::string_view text, FirstField first, std::int32_t& days) {
    return take_date(text, first, days) && text.empty();
}

bool decode_styled_timestamp(std::string_view text, FirstField first, StyledTimestamp& out) {
    out = {};
    std::int32_t days = 0;
    std::uint32_t hour = 0;
    std::int64_t rest = 0;
    if (!text.empty() && is_letter(text[0])) {
        out.has_words = true;
        if (first == FirstField::year || !take_named_date(text, days, hour, rest) || !read_zone(text, out))
            return false;
    } else if (!take_date(text, first, days) ||
               (!text.empty() && !(take(text, " ") && take_time(text, hour, rest))) ||
               (!text.empty() && !read_meridiem_or_zone(text, hour, out))) {
        return false;
    }
    out.local = (std::int64_t{days} * 24 + hour) * microseconds_per_hour + rest;
    return true;
}

bool decode_time(std::string_view text, std::int64_t& microseconds) {
    std::uint32_t hour = 0;
    if (!take_time(text, hour, microseconds))
        return false;
    microseconds += hour * microseconds_per_hour;
    return text.empty();
}

// No number has more than eight digits, so nothing overflows.
bool decode_interval(std::string_view text, ParsedInterval& out) {
    out = {};
    for (int units_passed = 0;;) {
        const bool is_negative = take(text, "-");
        if (!is_negative)
            take(text, "+");
        const int sign = is_negative ? -1 : 1;
        std::uint32_t number = 0;
        if (take_number(text, number) == 0)
            return false;
        if (!take(text, " ")) {
            std::int64_t rest = 0;
            const bool is_time = take_minutes(text, true, rest);
            out.microseconds = sign * (number * microseconds_per_hour + rest);
            return is_time && text.empty();
        }

        const std::int32_t count = sign * static_cast<std::int32_t>(number);
        int unit = 0;
        if (take(text, "day")) {
            unit = 3;
            out.days = count;
        } else if (take(text, "mon")) {
            unit = 2;
            out.months += count;
        } else if (take(text, "year")) {
            unit = 1;
            out.months = 12 * count;
        }
        if (unit <= std::exchange(units_passed, unit))
            return false;
        take(text, "s");
        if (!take(text, " "))
            return text.empty();
    }
}

} // namespace parallel_copy
