// Text to time and interval, and the dates and timestamps whose meaning depends on a session's settings.
#pragma once

#include <cstdint>
#include <string_view>

namespace parallel_copy {

// What a date begins with, unless that is a year of four digits.
enum class FirstField : std::uint8_t { month, day, year };

struct StyledTimestamp {
    std::int64_t local;  // microseconds from 2000-01-01, as written
    std::int32_t offset; // seconds east of UTC
    bool has_offset;
    bool has_words;        // The server first looks names, AM and PM up among the zone abbreviations.
    std::string_view zone; // Letters, which may be an abbreviation.
};

inline constexpr std::size_t max_zone_letters = 5;

// Accepts three numbers with "/", "." or "-" between them, of which the first or last is a four-digit year.
bool decode_styled_date(std::string_view text, FirstField first, std::int32_t& days);

// Accepts such a date, alone or followed by a space and a time. After that may come an offset, or a space and
// AM, PM or a zone's letters. Also accepts what DateStyle Postgres writes: Thu Jan 02 10:00:00 2003 EST.
bool decode_styled_timestamp(std::string_view text, FirstField first, StyledTimestamp& out);

// Accepts H:MM[:SS[.fraction]], with one or two digits for an hour below 24.
bool decode_time(std::string_view text, std::int64_t& microseconds);

struct ParsedInterval {
    std::int64_t microseconds;
    std::int32_t days;
    std::int32_t months;
};

// Accepts what IntervalStyle postgres writes, such as "1 year 2 mons -3 days +04:05:06.7". Each sign is for
// its own part.
bool decode_interval(std::string_view text, ParsedInterval& out);

} // namespace parallel_copy
