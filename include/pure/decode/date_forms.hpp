// Rewrites dates and times as ISO 8601, which the server reads alike under every DateStyle. Whether they
// exist is left to the decoder.
#pragma once

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace parallel_copy {

// The order of a date's parts, as in DateStyle.
enum class DateOrder : std::uint8_t { mdy, dmy, ymd };

// The most by which the functions below make a text longer.
inline constexpr std::size_t iso_growth = 32;

// Three numbers of which the first has at most two digits, so that their order decides what they mean.
struct DateShape {
    std::string_view before; // A weekday or a time.
    std::array<unsigned, 3> parts{};
    char separator = '/';
    bool has_short_year = false;
    std::string_view after;

    bool can_be(DateOrder order) const;
    // Returns the size.
    std::size_t write_iso(DateOrder order, char* out) const;
};

std::optional<DateShape> date_shape(std::string_view text);

// Takes the next value, or mark of punctuation, from the text of an array or range.
inline std::string_view take_part(std::string_view& text) {
    const std::string_view part = text.substr(0, std::max<std::size_t>(text.find_first_of("{}[](),\"\\"), 1));
    text.remove_prefix(part.size());
    return part;
}

// The quick way for a padded text like 3/4/2024 10:00, which leaves even its digits to the decoder. Returns
// any other text as it is.
[[gnu::always_inline]] inline std::string_view put_year_first(std::string_view text, bool has_day_first,
                                                              char* out) {
    using namespace digits;
    constexpr std::size_t longest_time = 32;
    const char* const bytes = text.data();
    const std::size_t first_size = is_digit(bytes[1]) ? 2 : 1;
    const char separator = bytes[first_size];
    const std::size_t year_at = first_size + (is_digit(bytes[first_size + 2]) ? 4 : 3);
    const std::size_t time_size = text.size() - year_at - 4;
    if (separator < '-' || separator > '/' || bytes[year_at - 1] != separator || time_size > longest_time)
        return text;

    const auto two_digits = [](const char* at, bool has_two) -> std::uint64_t {
        return has_two ? load<std::uint16_t>(at) : '0' | static_cast<std::uint8_t>(*at) << 8;
    };
    const std::uint64_t first = two_digits(bytes, first_size == 2);
    const std::uint64_t second = two_digits(bytes + first_size + 1, year_at == first_size + 4);
    const char* const time = bytes + year_at + 4;
    const vectors::Uint64x2 start{load<std::uint32_t>(bytes + year_at) | (word_of("-") * 0x1000001) << 32 |
                                      (has_day_first ? second : first) << 40,
                                  (has_day_first ? first : second) | load<std::uint64_t>(time) << 16};
    std::memcpy(out, &start, sizeof(start));
    std::memcpy(out + sizeof(start), time + 6, longest_time);
    return {out, 10 + time_size};
}

// The value of date_format or timestamp_format. It reads the common patterns of to_timestamp() itself.
class DateTemplate {
public:
    // The text must outlast the object.
    explicit DateTemplate(std::string_view text);

    std::string_view text() const { return text_; }
    bool is_given() const { return !text_.empty(); }
    bool is_epoch() const { return epoch_places_.has_value(); }
    // Whether the server can match it strictly, and gets a year from it.
    bool is_valid() const;
    // If it has a day, a month and a year, all as numbers, whose order another value could leave open.
    std::optional<DateOrder> order() const { return order_; }
    bool has_time() const { return has_time_; }
    // Whether what follows its date is nothing, or the hours, minutes and seconds of ISO 8601.
    bool ends_like_iso() const;
    // Whether ISO 8601 could match it with another meaning.
    bool clashes_with_iso() const { return clashes_with_iso_; }

    // Returns the size, or 0 to decline.
    std::size_t write_iso(std::string_view value, char* out) const;

private:
    enum class Step : std::uint8_t {
        year,
        month,
        day,
        hour,
        minute,
        second,
        short_year,
        half_day_hour,
        month_name,
        half_day,
        separator,
        other,
    };

    std::size_t write_epoch(std::string_view value, char* out) const;

    std::string_view text_;
    std::optional<std::size_t> epoch_places_;
    std::optional<DateOrder> order_;
    bool has_time_ = false;
    bool clashes_with_iso_ = false;
    std::array<Step, 24> steps_{};
    std::size_t step_count_ = 0;
};

} // namespace parallel_copy
