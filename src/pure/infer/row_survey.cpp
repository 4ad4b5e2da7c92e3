// To look at a value that is not loaded can only widen a type. So a row is passed over only where the load is
// sure to drop or refuse it.
#include "pure/infer/delimited.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::infer {
namespace {

using namespace sniff;

bool is_null(const Cell& cell, const RowRules& rules) {
    if (cell.raw == rules.null_marker || cell.raw == rules.default_marker ||
        (rules.conventions.is_guessed && (cell.value.empty() || cell.raw == "\\N")))
        return true;
    return std::ranges::any_of(rules.null_words, [&](const Marker& word) { return word.view() == cell.raw; });
}

// Spaces around a value are part of it, unless the load would take them off anyway.
Type type_of_cell(const Cell& cell, const RowRules& rules) {
    const bool has_spaces = cell.raw.size() != cell.value.size() + (cell.is_quoted ? 2 : 0);
    return has_spaces && !rules.conventions.is_guessed ? Type::text
                                                       : type_of_text(cell.value, rules.conventions);
}

bool is_loaded(const Row& row, const RowRules& rules, std::size_t width) {
    if (row.is_blank && (rules.skips_blank_lines || rules.dialect.is_comment(row.text)))
        return false;
    if (!row.text.empty() && std::ranges::count(rules.headings, row.text) > 0)
        return false;
    return (row.cells.size() >= width || rules.takes_short_rows) &&
           (row.used_width() <= width || rules.takes_long_rows);
}

} // namespace

std::size_t survey_rows(std::string_view text, bool is_last, bool has_header, const RowRules& rules,
                        std::span<Type> types) {
    // Its LF may be yet to come.
    text.remove_suffix(!is_last && text.ends_with('\r') ? 1 : 0);
    RowReader rows(text, is_last, rules.dialect);
    Row row;
    if (has_header && (!rows.read(row) || row.is_cut))
        return 0;

    // Stays ahead by the footer's rows. What is left when it runs out may be the footer.
    RowReader scout = rows;
    Row ahead;
    bool may_go_on = true;
    for (std::uint32_t i = 0; i < rules.footer_rows && may_go_on; ++i)
        may_go_on = scout.read_filled(ahead);

    std::size_t left = rows.rest().size();
    while (may_go_on && rows.read(row) && !row.is_cut) {
        if (rules.footer_rows > 0 && !row.is_blank && !scout.read_filled(ahead))
            break;
        left = rows.rest().size();
        const std::size_t count = is_loaded(row, rules, types.size()) ? row.cells.size() : 0;
        for (std::size_t i = 0; i < std::min(count, types.size()); ++i) {
            if (types[i] != Type::text && !is_null(row.cells[i], rules))
                types[i] = widen(types[i], type_of_cell(row.cells[i], rules));
        }
    }
    return text.size() - left;
}

} // namespace parallel_copy::infer
