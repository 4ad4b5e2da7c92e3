// Finds the columns that a header's names stand for.
#pragma once

#include "pure/sniff/columns.hpp"

#include <array>
#include <string>
#include <unordered_map>

namespace parallel_copy::sniff {

using Names = std::span<const std::string_view>;

inline constexpr int no_column = -1;
inline constexpr int several_columns = -2;

// Also what pandas calls such a column.
bool is_unnamed(std::string_view name);

class ColumnNames {
public:
    explicit ColumnNames(Columns columns);

    // Gives each name the number of its column, or one of the values above. A name is compared as written,
    // then in lower case, then as the server would cut it, then without spaces and punctuation, and last
    // without a unit in brackets.
    void match(Names names, std::span<int> found) const;

    struct Match {
        int column = no_column;
        // 0 for a name that differs at most in case. A looser one yields its column to a closer one.
        int looseness = 0;
    };
    Match match_alone(std::string_view name) const;

private:
    int match_cut(std::string_view name) const;

    std::array<std::unordered_map<std::string, int>, 4> forms_;
};

// For a caller that may hold nothing with a destructor.
void match_names(Names names, Columns columns, std::span<int> found);

// How many words of the one begin, or abbreviate, a word of the other.
int resemblance(std::string_view name, std::string_view column);

// The column that the name resembles more than the one at its position, or no_column.
int column_pointed_to(std::string_view name, std::size_t position, Columns columns);

} // namespace parallel_copy::sniff
