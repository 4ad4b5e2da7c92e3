// Finds what the load would store without complaint although it is no data: totals, a repeated header, and
// spaces or quotes that belong to the file's syntax.
#pragma once

#include "pure/sniff/layout.hpp"

namespace parallel_copy::sniff {

class StraySurvey {
public:
    StraySurvey(const Inquiry& inquiry, const Layout& layout) : inquiry_(inquiry), layout_(layout) {}

    // Takes each row with the right number of fields. `after` stands behind it.
    void add(const Row& row, const RowReader& after);
    MaybeProblem check() const;

private:
    bool is_header(const Row& row) const;
    bool is_total(const Row& row, RowReader after) const;
    bool is_units(const Row& row, RowReader after) const;
    void add_spaces(const Row& row);

    const Inquiry& inquiry_;
    const Layout& layout_;
    std::size_t rows_ = 0;
    std::size_t total_labels_ = 0;
    std::size_t spaced_rows_ = 0;
    std::size_t unspaced_rows_ = 0;
    std::size_t quoted_rows_ = 0; // Which show neither.
    Evidence spaced_text_;
    Evidence guards_;
    Evidence stray_quotes_;
    Evidence headers_;
    Evidence totals_;
    Evidence units_;
    Evidence fences_;
};

} // namespace parallel_copy::sniff
