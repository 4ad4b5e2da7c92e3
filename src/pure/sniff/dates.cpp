#include "pure/sniff/dates.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {

std::optional<DateOrder> other_order(const DateShape& date, DateOrder order) {
    if (date.can_be(order))
        return std::nullopt;
    if (date.separator == '-' && date.can_be(DateOrder::ymd))
        return DateOrder::ymd;
    for (const DateOrder other : {DateOrder::dmy, DateOrder::mdy, DateOrder::ymd}) {
        if (date.can_be(other))
            return other;
    }
    return std::nullopt;
}

std::string first_part(DateOrder order) {
    return order == DateOrder::dmy ? "day" : order == DateOrder::mdy ? "month" : "year";
}

std::string date_style(DateOrder order) {
    const char* name = order == DateOrder::dmy ? "DMY" : order == DateOrder::mdy ? "MDY" : "YMD";
    return std::string("SET DateStyle = 'ISO, ") + name + "'";
}

void DateSurvey::add(const Row& row) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), fields_.size()); ++i) {
        const std::string_view value = row.cells[i].value;
        const std::optional<DateShape> date = is_dated(fields_[i].kind) ? date_shape(value) : std::nullopt;
        if (!date || value == inquiry_.given.null_marker)
            continue;
        if (const std::optional<DateOrder> needed = other_order(*date, order_)) {
            needed_order_ = contradictions_ ? needed_order_ : *needed;
            contradictions_.add(row.line, value);
        }
        if (!date->can_be(order_))
            continue;
        rules_out_day_first_ |= !date->can_be(DateOrder::dmy);
        rules_out_year_first_ |= date->has_short_year && !date->can_be(DateOrder::ymd);
        if (date->separator == '.')
            dotted_.add(row.line, value);
        if (date->separator == '-' && date->has_short_year)
            dashed_.add(row.line, value);
    }
}

MaybeProblem DateSurvey::check() const {
    const std::string reading = ", but DateStyle puts the " + first_part(order_) + " first.";
    const auto remedy = [this](DateOrder order) {
        return "Run " + date_style(order) + " first. If the " + first_part(order_) +
               " does come first, give the options without dialect auto.";
    };
    if (contradictions_) {
        return Problem{"the input's dates contradict DateStyle",
                       inquiry_.cite(contradictions_) + ", which seems to start with the " +
                           first_part(needed_order_) + reading,
                       "Run " + date_style(needed_order_) + " first, or correct the date."};
    }
    if (dotted_ && order_ != DateOrder::dmy && !rules_out_day_first_) {
        return Problem{"cannot tell the order of day and month in the input's dates",
                       inquiry_.cite(dotted_) + ". Dates with points usually start with the day" + reading,
                       remedy(DateOrder::dmy)};
    }
    if (dashed_ && order_ != DateOrder::ymd && !rules_out_year_first_) {
        return Problem{"cannot tell which part of the input's dates is the year",
                       inquiry_.cite(dashed_) + ", which may start with the year" + reading,
                       remedy(DateOrder::ymd)};
    }
    return std::nullopt;
}

} // namespace parallel_copy::sniff
