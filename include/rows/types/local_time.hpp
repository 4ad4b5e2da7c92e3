// What the connection's settings make of a timestamp's zone.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "datatype/timestamp.h"
#include "pgtime.h"
}

namespace parallel_copy {

class LocalTime {
public:
    LocalTime();

    // Whether "T" and "Z" have their ISO 8601 meaning, which a zone abbreviation would override.
    bool iso_letters_are_plain() const { return iso_letters_are_plain_; }

    // The same for AM, PM and the names of months and weekdays.
    bool words_are_plain() const { return words_are_plain_; }

    // Seconds east of UTC, if the letters are an abbreviation that has always meant the same.
    static std::optional<int32> fixed_offset_of(std::string_view letters);

    // Seconds east of UTC for a wall-clock time.
    int32 offset_at(Timestamp local) {
        int32 day = static_cast<int32>((local - MIN_TIMESTAMP) / USECS_PER_DAY) + 1;
        Day& known = days_[static_cast<uint32>(day) % days_.size()];
        if (unlikely(known.number != day || zone_ != session_timezone))
            learn(known, day);
        return likely(known.offset != changing) ? known.offset : look_up(local);
    }

private:
    static constexpr int32 changing = INT32_MIN;

    struct Day {
        int32 number; // From 1, so that a zeroed entry matches none.
        int32 offset;
    };

    void learn(Day& entry, int32 day);
    static int32 look_up(Timestamp local);

    const pg_tz* zone_ = nullptr;
    std::array<Day, 4096> days_{};
    bool iso_letters_are_plain_;
    bool words_are_plain_;
};

} // namespace parallel_copy
