#include "rows/types/times.hpp"

#include "pure/decode/styled_times.hpp"

namespace parallel_copy::types {
namespace {

FirstField first_field() {
    return ::DateOrder == DATEORDER_MDY   ? FirstField::month
           : ::DateOrder == DATEORDER_DMY ? FirstField::day
                                          : FirstField::year;
}

} // namespace

int64 read_styled_date(const Surroundings& surroundings, std::string_view text) {
    int32 days = 0;
    if (!surroundings.follows_date_style() || !decode_styled_date(text, first_field(), days))
        return no_time;
    return days;
}

int64 read_styled_moment(Surroundings& surroundings, std::string_view text, bool has_zone) {
    LocalTime& local_time = surroundings.local_time();
    StyledTimestamp parsed;
    if (!surroundings.follows_date_style() || !decode_styled_timestamp(text, first_field(), parsed) ||
        (parsed.has_words && !local_time.words_are_plain()))
        return no_time;
    if (!parsed.zone.empty()) {
        const std::optional<int32> offset = LocalTime::fixed_offset_of(parsed.zone);
        if (!offset)
            return no_time;
        parsed.offset = *offset;
        parsed.has_offset = true;
    }
    const int64 offset = !has_zone           ? 0
                         : parsed.has_offset ? parsed.offset
                                             : local_time.offset_at(parsed.local);
    return parsed.local - offset * USECS_PER_SEC;
}

} // namespace parallel_copy::types
