// ISO 8601 text to date and timestamp. A four-digit year comes first, which every DateStyle reads alike.
#pragma once

#include "pure/base/digits.hpp"

#include <algorithm>

namespace parallel_copy {

struct ParsedTimestamp {
    std::int64_t local;  // microseconds from 2000-01-01, as written
    std::int32_t offset; // seconds east of UTC, or 0
    bool has_offset;     // also set by "Z"
    // The server first looks both letters up among the time zone abbreviations, which a session can change.
    bool zulu;        // the offset was written as "Z"
    bool t_separator; // "T" stood between date and time
};

namespace datetime_detail {

inline constexpr std::int64_t microseconds_per_second = 1'000'000;
inline constexpr std::int64_t seconds_per_day = 86'400;
inline constexpr std::size_t date_size = 10;
inline constexpr std::size_t max_fraction_digits = 6;

// Matches eight characters against a pattern like "29:59:59", in which a digit is the largest allowed in its
// place and anything else must be there as it stands.
class Pattern {
public:
    consteval explicit Pattern(const char* pattern) {
        for (std::size_t i = 0; i < digits::word_size; ++i) {
            const bool is_digit = pattern[i] >= '0' && pattern[i] <= '9';
            lowest_ |= static_cast<std::uint64_t>(is_digit ? '0' : pattern[i]) << (8 * i);
            headroom_ |= static_cast<std::uint64_t>(0x7f - (is_digit ? pattern[i] - '0' : 0)) << (8 * i);
        }
    }

    // The digits at `text`, with zeros for the separators.
    [[nodiscard]] std::uint64_t load(const char* text) const {
        return digits::load<std::uint64_t>(text) ^ lowest_;
    }

    // A byte above its limit reaches the top bit when its headroom is added.
    [[nodiscard]] bool matches(std::uint64_t word) const {
        return (((word + headroom_) | word) & digits::in_every_byte(0x80)) == 0;
    }

private:
    std::uint64_t lowest_ = 0;
    std::uint64_t headroom_ = 0;
};

// The two-digit number that starts at byte `index`. The sum, which is the same for every index, puts ten
// times each digit plus its successor in each byte.
inline std::uint32_t two_digits_at(std::uint64_t word, std::size_t index) {
    return static_cast<std::uint32_t>((word * 10 + (word >> 8)) >> (8 * index)) & 0xff;
}

// Counting years from March puts the leap day last, where it moves no other day.
struct Month {
    std::uint8_t days; // in a common year; 0 for no month
    std::uint8_t before_march;
    std::uint16_t days_since_march;
};

// Has an entry for whatever matches "19".
inline constexpr std::array<Month, 20> months = [] {
    constexpr std::array<std::uint8_t, 12> days_from_march = {31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31, 28};
    std::array<Month, 20> table{};
    std::uint16_t elapsed = 0;
    for (std::size_t i = 0; i < days_from_march.size(); ++i) {
        const std::size_t month = (i + 2) % 12 + 1;
        table[month] = {days_from_march[i], static_cast<std::uint8_t>(month < 3), elapsed};
        elapsed += days_from_march[i];
    }
    return table;
}();

inline bool is_leap_day(std::uint32_t year, std::uint32_t month, std::uint32_t day) {
    return month == 2 && day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

// Returns false if there is no such day. The month is below 20.
[[gnu::always_inline]] inline bool count_days(std::uint32_t year, std::uint32_t month, std::uint32_t day,
                                              std::int32_t& days) {
    constexpr std::int32_t march_of_year_0_to_epoch = 730'425;
    const Month& entry = months[month];
    if (year == 0 || (day - 1 >= entry.days && !is_leap_day(year, month, day))) [[unlikely]]
        return false;

    const std::uint32_t years = year - entry.before_march;
    const std::uint32_t centuries = years / 100;
    const std::uint32_t days_in_years = years * (4 * 365 + 1) / 4 - centuries + centuries / 4;
    days = static_cast<std::int32_t>(days_in_years + entry.days_since_march + day - 1) -
           march_of_year_0_to_epoch;
    return true;
}

// Reads the ten characters of YYYY-MM-DD.
[[gnu::always_inline]] inline bool read_date(const char* text, std::int32_t& days) {
    constexpr Pattern year_and_month("9999-19-");
    constexpr Pattern up_to_day("99-19-39"); // the same text, two characters on

    const std::uint64_t head = year_and_month.load(text);
    const std::uint64_t tail = up_to_day.load(text + 2);
    if (!year_and_month.matches(head) || !up_to_day.matches(tail)) [[unlikely]]
        return false;
    const std::uint32_t year = two_digits_at(head, 0) * 100 + two_digits_at(head, 2);
    const std::uint32_t month = two_digits_at(head, 5);
    const std::uint32_t day = two_digits_at(tail, 6);
    return count_days(year, month, day, days);
}

// Reads HH, HH:MM or HH:MM:SS, as `size` says. Leaves 24:00 and leap seconds to the server.
[[gnu::always_inline]] inline bool read_clock(const char* text, std::size_t size, std::uint32_t max_hour,
                                              std::int32_t& seconds) {
    constexpr Pattern clock("29:59:59");
    const std::uint64_t word = clock.load(text) & (~0ULL >> (8 * (digits::word_size - size)));
    const std::uint32_t hour = two_digits_at(word, 0);
    seconds = static_cast<std::int32_t>(hour * 3600 + two_digits_at(word, 3) * 60 + two_digits_at(word, 6));
    return clock.matches(word) && hour <= max_hour;
}

// Reads a fraction of more than six digits. Returns how many it has, or 0 to decline.
std::size_t read_long_fraction(const char* text, std::size_t size, std::int64_t& microseconds);

// Reads the digits after the point. Returns how many there are, or 0 to decline.
[[gnu::always_inline]] inline std::size_t read_fraction(const char* text, std::size_t size,
                                                        std::int64_t& microseconds) {
    using namespace digits;
    const std::uint64_t word = load_digits(text);
    const std::size_t count = std::min(count_leading_digits(word), size);
    if (count > max_fraction_digits) [[unlikely]]
        return read_long_fraction(text, size, microseconds);
    microseconds =
        static_cast<std::int64_t>(value_of(align_right(keep_first(word, count), max_fraction_digits)));
    return count;
}

// Reads +HH, +HH:MM or +HH:MM:SS, as `size` says, or the same with a minus.
[[gnu::always_inline]] inline bool read_signed_clock(const char* text, std::size_t size,
                                                     std::int32_t& seconds) {
    constexpr std::uint32_t max_offset_hour = 15;
    const bool valid = read_clock(text + 1, size - 1, max_offset_hour, seconds);
    seconds = text[0] == '-' ? -seconds : seconds;
    return valid && (text[0] == '+' || text[0] == '-');
}

// Reads +HHMM, +HH:MM:SS, and any numeric offset that follows a space.
bool read_uncommon_offset(const char* text, std::size_t size, std::int32_t& seconds);

// Constant sizes let the compiler drop the arithmetic for the parts that are absent.
[[gnu::always_inline]] inline bool read_offset(const char* text, std::size_t size, std::int32_t& seconds) {
    if (size == 3)
        return read_signed_clock(text, 3, seconds);
    if (size == 6 && text[0] != ' ')
        return read_signed_clock(text, 6, seconds);
    return read_uncommon_offset(text, size, seconds);
}

} // namespace datetime_detail

// Accepts YYYY-MM-DD. `days` counts from 2000-01-01.
[[gnu::always_inline]] inline bool decode_date(const char* text, std::size_t size, std::int32_t& days) {
    return size == datetime_detail::date_size && datetime_detail::read_date(text, days);
}

// Accepts a date, alone or followed by a space or T, HH:MM[:SS[.fraction]] and an optional offset. That is Z,
// or after an optional space a sign and HH, HHMM, HH:MM or HH:MM:SS.
[[gnu::always_inline]] inline bool decode_timestamp(const char* text, std::size_t size,
                                                    ParsedTimestamp& out) {
    using namespace datetime_detail;
    constexpr std::size_t clock_start = date_size + 1;
    constexpr std::size_t minutes_end = clock_start + 5;
    constexpr std::size_t seconds_end = clock_start + 8;
    constexpr std::uint32_t max_hour = 23;

    std::int32_t days = 0;
    if (size < date_size || !read_date(text, days)) [[unlikely]]
        return false;
    out = {days * seconds_per_day * microseconds_per_second, 0, false, false, false};
    if (size == date_size)
        return true;

    out.t_separator = text[date_size] == 'T';
    if (text[date_size] != ' ' && !out.t_separator) [[unlikely]]
        return false;
    std::size_t used = seconds_end;
    std::int32_t seconds = 0;
    if (size < seconds_end || !read_clock(text + clock_start, seconds_end - clock_start, max_hour, seconds))
        [[unlikely]] {
        used = minutes_end;
        if (size < minutes_end ||
            !read_clock(text + clock_start, minutes_end - clock_start, max_hour, seconds))
            return false;
    }
    out.local += seconds * microseconds_per_second;

    if (used == seconds_end && used < size && text[used] == '.') {
        std::int64_t microseconds = 0;
        const std::size_t count = read_fraction(text + used + 1, size - used - 1, microseconds);
        if (count == 0) [[unlikely]]
            return false;
        out.local += microseconds;
        used += 1 + count;
    }
    if (used == size)
        return true;

    out.has_offset = true;
    out.zulu = size - used == 1 && text[used] == 'Z';
    return out.zulu || read_offset(text + used, size - used, out.offset);
}

// Rounds a finite timestamp to `typmod` decimal places, halves away from 2000-01-01. A typmod of -1 keeps
// all.
inline std::int64_t round_timestamp(std::int64_t value, std::int32_t typmod) {
    const auto places = static_cast<std::size_t>(typmod);
    if (places >= datetime_detail::max_fraction_digits)
        return value;
    const std::int64_t unit =
        digits::powers_of_ten<std::int64_t>[datetime_detail::max_fraction_digits - places];
    const std::int64_t nudged = value + (value < 0 ? -unit / 2 : unit / 2);
    return nudged - nudged % unit;
}

// Both types begin on 4714-11-24 BC. The infinities lie outside these ranges.
inline constexpr std::int32_t first_valid_day = -2'451'545;

// Up to the end of the year 5874897.
inline bool valid_date(std::int32_t days) {
    return days >= first_valid_day && days < 2'145'031'949;
}

// Up to the end of the year 294276.
inline bool valid_timestamp(std::int64_t value) {
    constexpr std::int64_t day = datetime_detail::seconds_per_day * datetime_detail::microseconds_per_second;
    return value >= first_valid_day * day && value < 106'751'983 * day;
}

} // namespace parallel_copy
