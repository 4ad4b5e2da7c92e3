// How well a row suits the target's columns, as data or as a header.
#pragma once

#include "pure/sniff/columns.hpp"
#include "pure/sniff/rows.hpp"

#include <span>
#include <string>
#include <unordered_map>

namespace parallel_copy::sniff {

// The column of each field of a row.
using FieldColumns = std::vector<TargetColumn>;

// Counts the values of typed columns, other than NULL.
struct TypeFit {
    std::size_t fitting = 0;
    std::size_t misfits = 0;
    std::size_t words = 0; // Misfits that could be names.
    std::size_t first_misfit = 0;
};

TypeFit fit_types(const Row& row, std::span<const TargetColumn> columns, std::string_view null_marker = {});

struct NameFit {
    std::size_t exact = 0;
    std::size_t close = 0;    // Also those that differ in punctuation, as "First Name" and first_name do.
    std::size_t in_place = 0; // Those of `close` that stand at their column's position.
};

class ColumnNames {
public:
    explicit ColumnNames(std::span<const TargetColumn> columns);

    NameFit fit(const Row& row) const;
    // An unknown name gets a column of which nothing is known.
    FieldColumns map(const Row& header) const;
    // Whether two columns differ only in letter case, which a header cannot tell apart.
    bool have_twins() const { return exact_.size() < columns_.size(); }

private:
    std::span<const TargetColumn> columns_;
    std::unordered_map<std::string, std::size_t> exact_;
    std::unordered_map<std::string, std::size_t> close_;
};

} // namespace parallel_copy::sniff
