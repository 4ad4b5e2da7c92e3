// The ways that convert a batch without the server. Each returns whether it took every value.
#include "format/parquet/converter.hpp"

#include "pure/decode/datetime.hpp"

#include <cfloat>
#include <cmath>

namespace parallel_copy::parquet {
namespace {

constexpr Cell declined{0, unconverted};
constexpr int64 seconds_before_2000 = days_before_2000 * SECS_PER_DAY;

template <class Convert>
[[gnu::always_inline]] inline bool each(std::span<const Value> values, Cell* cells, Convert convert) {
    uint32 sizes = 0;
#pragma GCC unroll 2
    for (const Value& value : values) {
        *cells = convert(value);
        sizes |= cells++->size;
    }
    return sizes != unconverted;
}

template <class Number>
Cell cell_of(Number number, bool is_right = true) {
    using Bits = std::conditional_t<sizeof(Number) == sizeof(int32), int32, int64>;
    return {static_cast<uint64>(std::bit_cast<Bits>(number)),
            is_right ? uint32{sizeof(Number)} : unconverted};
}

// The server refuses one that overflows or vanishes.
Cell real_of(double number) {
    const double magnitude = std::abs(number);
    return magnitude == 0 || (magnitude >= FLT_MIN && magnitude <= FLT_MAX)
               ? cell_of(static_cast<float>(number))
               : declined;
}

// Seconds east of UTC at that instant.
std::optional<int64> offset_at(TimestampTz instant) {
    const pg_time_t second =
        instant / USECS_PER_SEC - (instant % USECS_PER_SEC < 0 ? 1 : 0) + seconds_before_2000;
    const pg_tm* fields = pg_localtime(&second, session_timezone);
    return fields != nullptr ? std::optional(fields->tm_gmtoff) : std::nullopt;
}

} // namespace

bool Converter::convert_quickly(std::span<const Value> values, Cell* cells, Arena& memory) {
    const ValueType source = source_;
    const auto length = static_cast<uint32>(target_.length);
    switch (way_) {
    case Way::none:
        return each(values, cells, [](Value /*value*/) { return declined; });
    case Way::same:
        return each(values, cells, [&](Value value) { return Cell{value.word, length}; });
    case Way::numeric: {
        const NumericWriter writer = numerics_;
        char* out = memory.reserve(values.size() * NumericWriter::room + input_padding);
        memory.commit(values.size() * NumericWriter::room);
        return each(values, cells, [&](Value value) {
            const std::optional<int64_t> unscaled = unscaled_of(source, value);
            const std::size_t size = unscaled ? writer.write(*unscaled, out) : 0;
            return size > 0 ? Cell::of(std::exchange(out, out + NumericWriter::room), size + VARHDRSZ_SHORT)
                            : declined;
        });
    }
    case Way::date:
        return each(values, cells, [](Value value) {
            const int64 days = value.number() - days_before_2000;
            return cell_of(static_cast<int32>(days),
                           days >= first_valid_day && valid_date(static_cast<int32>(days)));
        });
    case Way::time:
        return each(values, cells, [&](Value value) {
            const Moment moment = moment_of(source, value);
            return moment.seconds >= 0 && moment.seconds < SECS_PER_DAY
                       ? cell_of(round_timestamp(moment.seconds * USECS_PER_SEC + moment.microseconds(),
                                                 target_.typmod))
                       : declined;
        });
    case Way::timestamp:
        return convert_timestamps(values, cells);
    case Way::bytes:
        return each(values, cells, [header = uint32(target_.length < 0 ? VARHDRSZ_SHORT : 0)](Value value) {
            return Cell{value.word, value.size + header};
        });
    case Way::string:
        return convert_strings(values, cells);
    default:
        return convert_numbers(values, cells);
    }
}

bool Converter::convert_numbers(std::span<const Value> values, Cell* cells) {
    const ValueType source = source_;
    const auto length = static_cast<uint32>(target_.length);
    const int64 largest = INT64_MAX >> (64 - 8 * length);
    if (way_ == Way::whole_float) {
        const double limit = std::ldexp(1, static_cast<int>(8 * length - 1));
        return each(values, cells, [&](Value value) {
            const double number = double_of(source, value);
            const int64 whole = number >= -limit && number < limit ? static_cast<int64>(number) : 0;
            return static_cast<double>(whole) == number ? Cell{static_cast<uint64>(whole), length} : declined;
        });
    }
    if (source.logical == Logical::floating)
        return each(values, cells, [&](Value value) {
            return length == sizeof(double) ? cell_of(double_of(source, value))
                                            : real_of(double_of(source, value));
        });

    const int64 least = !source.is_signed ? 0 : way_ == Way::integer ? ~largest : INT64_MIN;
    return each(values, cells, [&, way = way_](Value value) {
        const int64 number =
            source.is_signed ? value.number() : static_cast<int64>(unsigned_of(source, value));
        if (way == Way::integer)
            return Cell{static_cast<uint64>(number),
                        number >= least && number <= largest ? length : unconverted};
        return length == sizeof(double) ? cell_of(static_cast<double>(number), number >= least)
                                        : cell_of(static_cast<float>(number), number >= least);
    });
}

bool Converter::convert_timestamps(std::span<const Value> values, Cell* cells) {
    // Far enough from the ends of the types' range, and from infinity, for any shift and rounding.
    constexpr int64 first_second = (first_valid_day + 2) * int64{SECS_PER_DAY} + seconds_before_2000;
    constexpr int64 last_second = INT64_MAX / USECS_PER_SEC - 1;
    const ValueType source = source_;
    const bool took_all =
        source.scale == 6 ? each(values, cells,
                                 [](Value value) {
                                     return cell_of(value.word - seconds_before_2000 * USECS_PER_SEC,
                                                    value.number() >= first_second * USECS_PER_SEC &&
                                                        value.number() <= last_second * USECS_PER_SEC);
                                 })
                          : each(values, cells, [&](Value value) {
                                Moment moment = moment_of(source, value);
                                moment.nanoseconds -= cuts_nanoseconds_ ? moment.nanoseconds % 1000 : 0;
                                return moment.seconds >= first_second && moment.seconds <= last_second
                                           ? cell_of((moment.seconds - seconds_before_2000) * USECS_PER_SEC +
                                                     moment.microseconds())
                                           : declined;
                            });
    const bool changes_zone = (source.zone == Zone::utc) != (target_.base == TIMESTAMPTZOID);
    if (!changes_zone && target_.typmod < 0)
        return took_all;

    long fixed_offset = 0;
    const bool is_fixed = pg_get_timezone_offset(session_timezone, &fixed_offset);
    return each({cells, values.size()}, cells, [&](Cell cell) {
        if (cell.size == unconverted)
            return cell;
        std::optional<int64> shift = 0;
        if (changes_zone && source.zone == Zone::utc)
            shift = is_fixed ? fixed_offset : offset_at(cell.number());
        else if (changes_zone)
            shift = -tools_.surroundings.local_time().offset_at(cell.number());
        const int64 moment =
            round_timestamp(cell.number() + shift.value_or(0) * USECS_PER_SEC, target_.typmod);
        return cell_of(moment, shift && valid_timestamp(moment));
    });
}

// Whether it is valid, and the same in the database's encoding.
bool Converter::is_plain_text(std::string_view text) const {
    return is_utf8_ ? tools_.surroundings.is_valid_text(text.data(), text.size())
                    : std::ranges::all_of(text, [](signed char byte) { return byte > 0; });
}

// Short strings are verified together, with a space after each so that no character can span two.
bool Converter::convert_strings(std::span<const Value> values, Cell* cells) {
    constexpr std::size_t longest_short = input_padding;
    std::array<char, max_batch_size*(longest_short + 1) + input_padding> together;
    char* end = together.data();
    bool are_plain = true;
    for (const Value& value : values) {
        if (unlikely(value.size > longest_short)) {
            are_plain = are_plain && is_plain_text(value.bytes());
            continue;
        }
        std::memcpy(end, value.data(), longest_short);
        end += value.size;
        *end++ = ' ';
    }
    are_plain = are_plain && is_plain_text({together.data(), end});

    const std::size_t limit = target_.typmod >= VARHDRSZ ? target_.typmod - VARHDRSZ : SIZE_MAX;
    return each(values, cells, [&](Value value) {
        const bool fits = (likely(are_plain) || is_plain_text(value.bytes())) &&
                          (likely(value.size <= limit) ||
                           tools_.surroundings.count_characters(value.data(), value.size) <= limit);
        return fits ? Cell{value.word, value.size + uint32{VARHDRSZ_SHORT}} : declined;
    });
}

} // namespace parallel_copy::parquet
