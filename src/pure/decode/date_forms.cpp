#include "pure/decode/date_forms.hpp"

#include "pure/base/digits.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <strings.h>
#include <utility>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using digits::is_digit;
using digits::take_digits;

constexpr std::string_view strict_separators = "-./,':; ";

// Year, month, day, hour, minute and second.
using Moment = std::array<unsigned, 6>;

bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

bool take_word(std::string_view& text, std::string_view word) {
    const bool is_there =
        text.size() >= word.size() && strncasecmp(text.data(), word.data(), word.size()) == 0;
    text.remove_prefix(is_there ? word.size() : 0);
    return is_there;
}

// Returns the number of the word, from 1, or else 0.
unsigned take_one_of(std::string_view& text, std::initializer_list<std::string_view> words) {
    const auto* found =
        std::ranges::find_if(words, [&](std::string_view word) { return take_word(text, word); });
    return found == words.end() ? 0 : static_cast<unsigned>(found - words.begin()) + 1;
}

// Returns how many digits it took.
std::size_t take_number(std::string_view& text, std::size_t most, unsigned& number) {
    std::size_t count = 0;
    for (number = 0; count < most && count < text.size() && is_digit(text[count]); ++count)
        number = number * 10 + (text[count] - '0');
    text.remove_prefix(count);
    return count;
}

// As the server has it.
unsigned with_century(unsigned year) {
    return year + (year < 70 ? 2000 : 1900);
}

char* write_pair(unsigned number, char* out) {
    out[0] = static_cast<char>('0' + number / 10);
    out[1] = static_cast<char>('0' + number % 10);
    return out + 2;
}

char* write_moment(const Moment& moment, bool with_time, char* out) {
    out = write_pair(moment[0] % 100, write_pair(moment[0] / 100, out));
    for (std::size_t i = 1; i < (with_time ? 6 : 3); ++i) {
        *out = "--- ::"[i];
        out = write_pair(moment[i], out + 1);
    }
    return out;
}

Moment in_order(const std::array<unsigned, 3>& parts, DateOrder order) {
    return order == DateOrder::ymd   ? Moment{parts[0], parts[1], parts[2]}
           : order == DateOrder::dmy ? Moment{parts[2], parts[1], parts[0]}
                                     : Moment{parts[2], parts[0], parts[1]};
}

std::optional<DateShape> date_at(std::string_view text, std::size_t start) {
    DateShape shape{.before = text.substr(0, start)};
    text.remove_prefix(start);
    for (std::size_t i = 0; i < 2; ++i) {
        if (take_number(text, 2, shape.parts[i]) == 0 || text.empty() ||
            (text[0] != '/' && text[0] != '.' && text[0] != '-' && text[0] != ' '))
            return std::nullopt;
        shape.separator = text[0];
        text.remove_prefix(text.substr(1).starts_with(' ') ? 2 : 1);
    }
    const std::size_t year_size = take_number(text, 5, shape.parts[2]);
    shape.has_short_year = year_size <= 2;
    // The server would take the time in "2024 - 10:30" for a zone.
    shape.after = text.substr(text.starts_with(" - ") ? 2 : 0);
    // With a colon, the third number is the hour of a date like "Mar 4 24 10:00".
    const bool is_date = year_size == 4 || (year_size > 0 && year_size <= 2 && !text.starts_with(':'));
    return is_date ? std::optional(shape) : std::nullopt;
}

} // namespace

bool DateShape::can_be(DateOrder order) const {
    const Moment date = in_order(parts, order);
    return date[1] >= 1 && date[1] <= 12 && date[2] >= 1 && date[2] <= 31;
}

std::size_t DateShape::write_iso(DateOrder order, char* out) const {
    Moment date = in_order(parts, order);
    date[0] = has_short_year ? with_century(date[0]) : date[0];
    char* end = write_moment(date, false, std::copy(before.begin(), before.end(), out));
    return std::copy(after.begin(), after.end(), end) - out;
}

std::optional<DateShape> date_shape(std::string_view text) {
    if (std::optional<DateShape> shape = date_at(text, 0))
        return shape;
    std::string_view rest = text;
    const bool has_prefix = take_one_of(rest, {"mon", "tue", "wed", "thu", "fri", "sat", "sun"}) > 0 ||
                            (!take_digits(rest).empty() && rest.starts_with(':'));
    for (std::size_t space = text.find(' '); has_prefix && space < text.size();
         space = text.find(' ', space + 1)) {
        if (std::optional<DateShape> shape = date_at(text, space + 1); shape && shape->separator != ' ')
            return shape;
    }
    return std::nullopt;
}

DateTemplate::DateTemplate(std::string_view text) : text_(text) {
    if (std::string_view rest = text; take_word(rest, "epoch") && (rest.empty() || take_word(rest, "_ms")))
        epoch_places_ = !rest.empty() ? std::nullopt : std::optional<std::size_t>(text.size() > 5 ? 3 : 0);

    // The patterns that merely begin like ours come first.
    constexpr std::array<std::pair<std::string_view, Step>, 16> patterns{{{"DDD", Step::other},
                                                                          {"SSS", Step::other},
                                                                          {"MONTH", Step::other},
                                                                          {"YYYY", Step::year},
                                                                          {"YYY", Step::other},
                                                                          {"YY", Step::short_year},
                                                                          {"MM", Step::month},
                                                                          {"MON", Step::month_name},
                                                                          {"DD", Step::day},
                                                                          {"HH24", Step::hour},
                                                                          {"HH12", Step::half_day_hour},
                                                                          {"HH", Step::half_day_hour},
                                                                          {"MI", Step::minute},
                                                                          {"SS", Step::second},
                                                                          {"AM", Step::half_day},
                                                                          {"PM", Step::half_day}}};
    while (!text.empty() && step_count_ < steps_.size()) {
        const auto* found = std::ranges::find_if(
            patterns, [&](const auto& pattern) { return take_word(text, pattern.first); });
        const bool is_pattern = found != patterns.end();
        const bool is_separator = !is_pattern && strict_separators.find(text[0]) != std::string_view::npos;
        text.remove_prefix(is_pattern ? 0 : 1);
        steps_[step_count_++] = is_pattern ? found->second : is_separator ? Step::separator : Step::other;
    }
    if (!text.empty())
        steps_.back() = Step::other;

    const auto place = [this](Step one, Step other) {
        const auto* end = steps_.cbegin() + step_count_;
        return static_cast<std::size_t>(
            std::find_if(steps_.cbegin(), end, [&](Step step) { return step == one || step == other; }) -
            steps_.cbegin());
    };
    const std::size_t year = place(Step::year, Step::short_year);
    const std::size_t month = place(Step::month, Step::month);
    const std::size_t day = place(Step::day, Step::day);
    const bool has_all = std::max({year, month, day}) < step_count_;
    if (has_all && year > std::max(month, day))
        order_ = day < month ? DateOrder::dmy : DateOrder::mdy;
    else if (has_all && year < month && month < day && steps_[year] == Step::short_year)
        order_ = DateOrder::ymd;
    clashes_with_iso_ = has_all && year < day && day < month;
    has_time_ = place(Step::hour, Step::half_day_hour) < step_count_;
}

bool DateTemplate::ends_like_iso() const {
    constexpr std::size_t date_steps = 5;
    constexpr std::array clock{Step::separator, Step::hour,      Step::separator,
                               Step::minute,    Step::separator, Step::second};
    return step_count_ >= date_steps && step_count_ <= date_steps + clock.size() &&
           std::equal(steps_.begin() + date_steps, steps_.begin() + step_count_, clock.begin());
}

bool DateTemplate::is_valid() const {
    bool is_quoted = false;
    bool has_year = false;
    for (const char c : text_) {
        is_quoted ^= c == '"';
        has_year |= !is_quoted && ((c | 0x20) == 'y' || (c | 0x20) == 'j');
        if (!is_quoted && c != '"' && !is_letter(c) && !is_digit(c) &&
            strict_separators.find(c) == std::string_view::npos)
            return is_epoch();
    }
    return is_epoch() || (has_year && !is_quoted);
}

std::size_t DateTemplate::write_iso(std::string_view value, char* out) const {
    if (is_epoch())
        return write_epoch(value, out);
    Moment moment{};
    unsigned half_day = 0;
    bool has_half_day_hour = false;
    unsigned seen = 0;
    for (std::size_t i = 0; i < step_count_; ++i) {
        const Step step = steps_[i];
        bool is_there = false;
        if (step == Step::separator) {
            is_there = !value.empty() && !is_digit(value[0]) && !is_letter(value[0]) && value[0] > 0;
            value.remove_prefix(is_there ? 1 : 0);
        } else if ((std::exchange(seen, seen | 1U << static_cast<unsigned>(step)) >>
                        static_cast<unsigned>(step) &
                    1) != 0) {
            return 0;
        } else if (step == Step::year) {
            is_there = take_number(value, 4, moment[0]) == 4;
        } else if (step <= Step::second) {
            // With no separator after it, only a number's size tells where it ends.
            const bool may_be_short = i + 1 == step_count_ ? i > 0 && steps_[i - 1] == Step::separator
                                                           : steps_[i + 1] == Step::separator;
            is_there =
                take_number(value, 2, moment[static_cast<std::size_t>(step)]) >= (may_be_short ? 1U : 2U);
        } else if (step == Step::short_year) {
            is_there = take_number(value, 2, moment[0]) == 2;
            moment[0] = with_century(moment[0]);
        } else if (step == Step::half_day_hour) {
            is_there = has_half_day_hour = take_number(value, 2, moment[3]) > 0 && moment[3] - 1 < 12;
        } else if (step == Step::month_name) {
            moment[1] = take_one_of(
                value, {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"});
            is_there = moment[1] > 0;
        } else if (step == Step::half_day) {
            is_there = (half_day = take_one_of(value, {"am", "pm"})) > 0;
        }
        if (!is_there)
            return 0;
    }
    if (has_half_day_hour)
        moment[3] = moment[3] % 12 + (half_day == 2 ? 12 : 0);
    const bool is_sound = value.empty() && (has_half_day_hour || half_day == 0) && moment[0] > 0 &&
                          moment[1] - 1 < 12 && moment[2] > 0 && moment[3] < 24 && moment[5] < 60;
    return is_sound ? write_moment(moment, moment[3] + moment[4] + moment[5] > 0, out) - out : 0;
}

// For the years 1 to 9999, in UTC. Digits beyond microseconds are dropped.
std::size_t DateTemplate::write_epoch(std::string_view value, char* out) const {
    using namespace std::chrono;
    constexpr std::size_t most_digits = 12;
    const std::size_t places = epoch_places_.value_or(0);
    const bool is_negative = take_word(value, "-");
    const std::string_view whole = take_digits(value);
    const std::string_view fraction = take_word(value, ".") ? take_digits(value) : "";
    if (whole.empty() || whole.size() > most_digits + places || !value.empty())
        return 0;
    std::int64_t count = 0;
    std::from_chars(whole.begin(), whole.end(), count);
    for (std::size_t i = 0; i < 6 - places; ++i)
        count = count * 10 + (i < fraction.size() ? fraction[i] - '0' : 0);

    const sys_time<microseconds> time{microseconds(is_negative ? -count : count)};
    const sys_days midnight = floor<days>(time);
    if (midnight < sys_days(year(1) / 1 / 1) || midnight > sys_days(year(9999) / 12 / 31))
        return 0;
    const year_month_day date(midnight);
    const auto since = static_cast<std::uint64_t>((time - midnight).count());
    const auto second = static_cast<unsigned>(since / 1'000'000);
    const auto micro = static_cast<unsigned>(since % 1'000'000);
    char* end = write_moment({static_cast<unsigned>(static_cast<int>(date.year())),
                              static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                              second / 3600, second / 60 % 60, second % 60},
                             true, out);
    *end++ = '.';
    end = write_pair(micro % 100, write_pair(micro / 100 % 100, write_pair(micro / 10'000, end)));
    return std::copy_n("+00", 3, end) - out;
}

} // namespace parallel_copy
