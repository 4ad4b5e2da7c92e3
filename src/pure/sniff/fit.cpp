#include "pure/sniff/fit.hpp"

#include "pure/sniff/values.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t max_name_size = 256;

std::string without_punctuation(std::string name) {
    std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.' || c == '#'; });
    return name;
}

} // namespace

TypeFit fit_types(const Row& row, std::span<const TargetColumn> columns, std::string_view null_marker) {
    TypeFit fit;
    const std::size_t whole_cells = row.cells.size() - (row.is_cut ? 1 : 0);
    for (std::size_t i = 0; i < std::min(whole_cells, columns.size()); ++i) {
        const std::string_view value = row.cells[i].value;
        if (!is_typed(columns[i].kind) || value.empty() || value == null_marker || value == "\\N")
            continue;
        if (looks_like(columns[i].kind, value)) {
            ++fit.fitting;
            continue;
        }
        if (fit.misfits++ == 0)
            fit.first_misfit = i;
        fit.words += is_wordy(value) ? 1 : 0;
    }
    return fit;
}

ColumnNames::ColumnNames(std::span<const TargetColumn> columns) : columns_(columns) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::string name = folded_name(columns[i].name);
        exact_.emplace(name, i);
        close_.emplace(without_punctuation(name), i);
    }
    close_.erase("");
}

NameFit ColumnNames::fit(const Row& row) const {
    NameFit fit;
    std::vector<bool> is_named(columns_.size());
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
        const std::string_view value = row.cells[i].value;
        if (value.empty() || value.size() > max_name_size)
            continue;
        std::size_t column = i;
        bool is_exact = true;
        if (i >= columns_.size() || !same_name(value, columns_[i].name)) {
            const std::string name = folded_name(value);
            auto found = exact_.find(name);
            is_exact = found != exact_.end();
            if (!is_exact && (found = close_.find(without_punctuation(name))) == close_.end())
                continue;
            column = found->second;
        }
        // A value that fills a row many times is no sign of a header.
        if (is_named[column])
            continue;
        is_named[column] = true;
        fit.exact += is_exact ? 1 : 0;
        fit.close += 1;
        fit.in_place += column == i ? 1 : 0;
    }
    return fit;
}

FieldColumns ColumnNames::map(const Row& header) const {
    FieldColumns fields;
    for (const Cell& cell : header.cells) {
        const auto found = exact_.find(folded_name(cell.value.substr(0, max_name_size)));
        fields.push_back(found == exact_.end() ? TargetColumn{.name = cell.value} : columns_[found->second]);
    }
    return fields;
}

} // namespace parallel_copy::sniff
