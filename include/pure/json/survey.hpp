// What the start of a file shows. "is_all" says that the sample is the whole file.
#pragma once

#include "pure/json/splitter.hpp"
#include "pure/json/syntax.hpp"

namespace parallel_copy::json {

struct Survey {
    Layout layout;
    bool wants_more = false; // The first document is longer than the sample, and its end would matter.
};

// With "has_records", rows are objects, so that any array at the top is a list of rows.
Survey survey(std::string_view sample, bool is_all, bool has_records);

// Whether it is objects in any layout, most of them valid.
bool looks_like_records(std::string_view sample, bool is_all);

// Calls visit(Row) for each row that the sample holds whole, up to any fault of the layout. If a row passes
// check_document(), Items gives its keys and values.
template <class Visit>
void for_each_row(std::string_view sample, bool is_all, Layout layout, Visit visit) {
    Splitter counter({layout}, Kernel::automatic);
    Splitter splitter = counter;
    const Cut cut = counter.cut(sample.data(), sample.size(), is_all, UINT32_MAX);
    const char* next = sample.data();
    for (std::uint32_t row = 0; row < cut.rows; row++)
        visit(splitter.take_row(next, sample.data() + cut.rows_end));
}

} // namespace parallel_copy::json
