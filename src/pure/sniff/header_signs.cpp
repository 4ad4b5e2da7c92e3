#include "pure/sniff/header_signs.hpp"

#include "pure/sniff/values.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t rows_to_compare = 50;

bool is_figure(std::string_view value) {
    return number_shape(value) || looks_like(ColumnKind::date, value);
}

bool has_only_names(const Row& row, const TypeFit& fit) {
    // A name such as "2nd choice" is believed only beside several plainer ones.
    const auto could_be_name = [&fit](const Cell& cell) {
        return cell.value.empty() || is_wordy(cell.value) || (fit.words >= 2 && !is_figure(cell.value));
    };
    return fit.fitting == 0 && fit.misfits == fit.words &&
           std::all_of(row.cells.begin(), row.cells.end(), could_be_name);
}

bool repeats_a_value(const Row& row) {
    std::vector<std::string_view> values;
    for (const Cell& cell : row.cells) {
        if (!cell.value.empty())
            values.push_back(cell.value);
    }
    std::sort(values.begin(), values.end());
    return std::adjacent_find(values.begin(), values.end()) != values.end();
}

struct RowsBelow {
    std::size_t count = 0;
    Evidence misfits;
    std::size_t figure_columns = 0; // Not typed, but with only numbers or dates under a word.
    bool repeat_a_word = false;
};

RowsBelow compare_rows_below(const Inquiry& inquiry, const Row& top, RowReader reader) {
    const std::size_t width = std::min(inquiry.columns.size(), top.cells.size());
    RowsBelow below;
    std::vector<std::size_t> figures(width);
    std::vector<bool> has_words(width);
    for (Row row; below.count < rows_to_compare && reader.read_filled(row); ++below.count) {
        const TypeFit fit = inquiry.fit(row, inquiry.columns);
        if (fit.misfits > 0 && !is_null_word(row.cells[fit.first_misfit].value))
            below.misfits.add(row.line, row.cells[fit.first_misfit].value);
        for (std::size_t i = 0; i < std::min(width, row.cells.size()); ++i) {
            const std::string_view value = row.cells[i].value;
            if (value.empty() || is_typed(inquiry.columns[i].kind))
                continue;
            below.repeat_a_word |= value == top.cells[i].value && row.text != top.text;
            if (is_figure(value))
                ++figures[i];
            else
                has_words[i] = true;
        }
    }
    for (std::size_t i = 0; i < width; ++i)
        below.figure_columns += figures[i] >= 2 && !has_words[i] && is_wordy(top.cells[i].value) ? 1 : 0;
    return below;
}

} // namespace

HeaderSigns weigh_header_signs(const Inquiry& inquiry, const Row& row, const RowReader& below) {
    const std::span<const TargetColumn> columns = inquiry.columns;
    const TypeFit fit = inquiry.fit(row, columns);
    const std::size_t known = inquiry.names.fit(row).close;
    if (row.is_cut || !has_only_names(row, fit) || (known == 0 && !inquiry.has_width(row, columns.size())))
        return {};

    std::size_t namelike = 0;
    for (std::size_t i = 0; i < std::min(columns.size(), row.cells.size()); ++i)
        namelike += sounds_like_name(row.cells[i].value, columns[i].name) ? 1 : 0;
    const RowsBelow rows = compare_rows_below(inquiry, row, below);
    const bool is_like_data = rows.repeat_a_word || repeats_a_value(row);

    // One word in a typed column may be a bad value, so it takes a second sign.
    const std::size_t signs = fit.words + rows.figure_columns + std::max(known, namelike);
    if (fit.words > 0 && signs >= 2 && (!is_like_data || namelike >= 2))
        return {Likelihood::header, 2 * rows.misfits.count > rows.count ? rows.misfits : Evidence{}};
    const bool is_mostly_namelike = namelike >= 2 && 2 * namelike > columns.size();
    const bool has_a_sign = fit.words > 0 || known > 0 || rows.figure_columns > 0 || is_mostly_namelike;
    return {has_a_sign && !is_like_data ? Likelihood::doubtful : Likelihood::data};
}

} // namespace parallel_copy::sniff
