#include "rows/types/local_time.hpp"

extern "C" {
#include "utils/datetime.h"
#include "utils/guc.h"
#include "utils/timestamp.h"
}

namespace parallel_copy {
namespace {

bool zone_uses_abbreviation([[maybe_unused]] const char* abbreviation) {
#if PG_VERSION_NUM >= 180000
    bool fixed = false;
    long offset = 0;
    int daylight = 0;
    return pg_timezone_abbrev_is_known(abbreviation, &fixed, &offset, &daylight, session_timezone);
#else
    return false;
#endif
}

bool are_no_abbreviations(std::initializer_list<const char*> words) {
    return std::string_view(GetConfigOption("timezone_abbreviations", false, false)) == "Default" &&
           std::ranges::none_of(words, zone_uses_abbreviation);
}

} // namespace

LocalTime::LocalTime()
    : iso_letters_are_plain_(are_no_abbreviations({"Z", "T"})),
      words_are_plain_(
          are_no_abbreviations({"AM",  "PM",  "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP",
                                "OCT", "NOV", "DEC", "MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"})) {}

std::optional<int32> LocalTime::fixed_offset_of(std::string_view letters) {
    std::array<char, TOKMAXLEN + 1> token{};
    std::ranges::transform(letters.substr(0, TOKMAXLEN), token.begin(), [](char c) { return c | 0x20; });
    constexpr int cache_slot = 2; // The server remembers the last answer for each field of a timestamp.
    int offset = 0;
    pg_tz* zone = nullptr;
#if PG_VERSION_NUM >= 160000
    int kind = UNKNOWN_FIELD;
    DateTimeErrorExtra error{};
    if (DecodeTimezoneAbbrev(cache_slot, token.data(), &kind, &offset, &zone, &error) != 0)
        return std::nullopt;
#else
    const int kind = DecodeTimezoneAbbrev(cache_slot, token.data(), &offset, &zone);
#endif
    return kind == TZ || kind == DTZ ? std::optional(offset) : std::nullopt;
}

// A day has one offset if the zone has no transition within a day of it, as no offset is that large.
void LocalTime::learn(Day& entry, int32 day) {
    if (zone_ != session_timezone) {
        days_.fill({});
        zone_ = session_timezone;
    }

    pg_time_t midnight = static_cast<pg_time_t>(day - 1 - UNIX_EPOCH_JDATE) * SECS_PER_DAY;
    pg_time_t day_before = midnight - SECS_PER_DAY;
    long offset = 0;
    long next_offset = 0;
    int daylight = 0;
    pg_time_t transition = 0;
    int found =
        pg_next_dst_boundary(&day_before, &offset, &daylight, &transition, &next_offset, &daylight, zone_);

    bool steady = found == 0 || (found > 0 && transition > midnight + pg_time_t{2} * SECS_PER_DAY);
    entry = {day, steady && std::abs(offset) < SECS_PER_DAY ? static_cast<int32>(offset) : changing};
}

int32 LocalTime::look_up(Timestamp local) {
    pg_tm fields{};
    fsec_t fraction = 0;
    if (timestamp2tm(local, nullptr, &fields, &fraction, nullptr, nullptr) != 0)
        elog(ERROR, "decoded timestamp is out of range");
    return -DetermineTimeZoneOffset(&fields, session_timezone);
}

} // namespace parallel_copy
