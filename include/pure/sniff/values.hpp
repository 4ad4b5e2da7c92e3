// What a value looks like, whichever country's conventions it follows. Values come without spaces around.
#pragma once

#include "pure/sniff/columns.hpp"

#include <array>
#include <optional>

namespace parallel_copy::sniff {

// After the comma and the point come the space, the no-break and narrow no-break spaces, and two apostrophes.
inline constexpr std::array<std::string_view, 7> group_marks = {
    ",", ".", " ", "\xC2\xA0", "\xE2\x80\xAF", "'", "\xE2\x80\x99"};

struct NumberShape {
    char decimal = '\0';
    std::string_view thousands;     // One of group_marks.
    char either = '\0';             // The only mark, if it may be of either kind, as in 1,234.
    bool is_long_ungrouped = false; // It would have had a thousands separator, if its writer used them.
};

std::optional<NumberShape> number_shape(std::string_view value);

// Roughly, for comparing sums. `decimal` settles a mark that may be of either kind.
std::optional<double> number_value(std::string_view value, char decimal);

// Three numbers of which the first has at most two digits, so that DateStyle decides what they mean.
struct DateShape {
    std::array<unsigned, 3> parts{};
    char separator = '/';
    bool has_short_year = false;

    bool can_be(DateOrder order) const;
};

std::optional<DateShape> date_shape(std::string_view value);

bool is_numeric(ColumnKind kind);
bool is_dated(ColumnKind kind);
// Whether its values can be told from words.
bool is_typed(ColumnKind kind);

// Errs towards yes: it tells data from names and titles, and leaves validity to the server.
bool looks_like(ColumnKind kind, std::string_view value);

// Whether it could be a column's name: it starts with a letter or the like, and is no way to say NULL.
bool is_wordy(std::string_view value);
bool is_null_word(std::string_view value);
bool is_total_label(std::string_view value);
bool is_unit(std::string_view value);
// Whether it holds a word that is common in the names of columns, or a word of this column's name.
bool sounds_like_name(std::string_view value, std::string_view column);

} // namespace parallel_copy::sniff
