// Rewrites dates and times as ISO 8601, which the server reads alike under every DateStyle. Whether they
// exist is left to the decoder.
#pragma once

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
