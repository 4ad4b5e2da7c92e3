// Chooses the decimal and thousands separators from the values of numeric columns.
#pragma once

#include "pure/sniff/inquiry.hpp"
#include "pure/sniff/values.hpp"

namespace parallel_copy::sniff {

class NumberSurvey {
public:
    NumberSurvey(const Inquiry& inquiry, const FieldColumns& fields)
        : inquiry_(inquiry), fields_(fields), columns_(fields.size()) {}

    void add(const Row& row);
    MaybeProblem choose(char delimiter, ReadingOptions& options) const;

private:
    // What speaks for the comma or the point.
    struct Mark {
        Evidence decimal; // Values that make sense only if this is the decimal separator.
        Evidence either;
    };

    struct ColumnCounts {
        std::size_t ungrouped = 0;
        std::array<std::size_t, group_marks.size()> maybe_grouped{};
    };

    const Mark& mark(char character) const { return marks_[character == ',' ? 0 : 1]; }
    Mark& mark(char character) { return marks_[character == ',' ? 0 : 1]; }
    MaybeProblem choose_decimal(char delimiter, char& decimal) const;
    std::string_view choose_thousands(char decimal) const;
    Problem ambiguity(char character) const;

    const Inquiry& inquiry_;
    const FieldColumns& fields_;
    std::array<Mark, 2> marks_;
    std::array<std::size_t, group_marks.size()> grouped_{};
    std::vector<ColumnCounts> columns_;
};

} // namespace parallel_copy::sniff
