// Decoders of dates and timestamps.
#pragma once

#include "pure/base/big_endian.hpp"
#include "pure/decode/datetime.hpp"
#include "rows/types/decoding.hpp"

namespace parallel_copy::types {

// For text that is not ISO 8601. A plain integer is returned in a register, which an optional one is not.
inline constexpr int64 no_time = PG_INT64_MIN;
int64 read_styled_date(const Surroundings& surroundings, std::string_view text);
int64 read_styled_moment(Surroundings& surroundings, std::string_view text, bool has_zone);

struct Date : DecoderOf<DATEOID> {
    using Stored = int32;

    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        int32 days = 0;
        if (likely(decode_date(in.bytes, in.size, days)))
            return in.keep(days);
        const int64 styled = read_styled_date(in.surroundings, {in.bytes, in.size});
        return styled != no_time && in.keep(styled);
    }

    static bool from_binary(const Decoding& in) {
        auto days = load_big_endian<int32>(in.bytes);
        return in.size == sizeof(days) && valid_date(days) && in.keep(days);
    }
};

template <Oid type>
struct Moment : DecoderOf<type> {
    using Stored = int64;

    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        LocalTime& local_time = in.surroundings.local_time();
        ParsedTimestamp parsed{};
        if (unlikely(!decode_timestamp(in.bytes, in.size, parsed))) {
            const int64 styled =
                read_styled_moment(in.surroundings, {in.bytes, in.size}, type == TIMESTAMPTZOID);
            return styled != no_time && in.keep(round_timestamp(styled, in.typmod));
        }
        if ((parsed.zulu || parsed.t_separator) && !local_time.iso_letters_are_plain())
            return false;
        int64 offset = type != TIMESTAMPTZOID ? 0
                       : parsed.has_offset    ? parsed.offset
                                              : local_time.offset_at(parsed.local);
        return in.keep(round_timestamp(parsed.local - offset * USECS_PER_SEC, in.typmod));
    }

    static bool from_binary(const Decoding& in) {
        auto moment = load_big_endian<int64>(in.bytes);
        return in.size == sizeof(moment) && valid_timestamp(moment) &&
               in.keep(round_timestamp(moment, in.typmod));
    }
};

using Timestamp = Moment<TIMESTAMPOID>;
using Timestamptz = Moment<TIMESTAMPTZOID>;

} // namespace parallel_copy::types
