// Checks that DateStyle reads the sample's dates as they were meant.
#pragma once

#include "pure/sniff/inquiry.hpp"
#include "pure/sniff/values.hpp"

namespace parallel_copy::sniff {

// The order that a date must have, if it cannot have this one.
std::optional<DateOrder> other_order(const DateShape& date, DateOrder order);

// Such as "day" for DMY.
std::string first_part(DateOrder order);
// The command that selects the order.
std::string date_style(DateOrder order);

class DateSurvey {
public:
    DateSurvey(const Inquiry& inquiry, const FieldColumns& fields, DateOrder order)
        : inquiry_(inquiry), fields_(fields), order_(order) {}

    void add(const Row& row);
    MaybeProblem check() const;

private:
    const Inquiry& inquiry_;
    const FieldColumns& fields_;
    DateOrder order_;
    Evidence contradictions_;
    DateOrder needed_order_ = DateOrder::dmy;
    Evidence dotted_; // Such as 03.04.2024, which hardly anyone means month-first.
    Evidence dashed_; // Such as 24-03-04, which may be an ISO date without its century.
    bool rules_out_day_first_ = false;
    bool rules_out_year_first_ = false;
};

} // namespace parallel_copy::sniff
