// What a value or a row looks like, whichever country's conventions it follows.
#pragma once

#include "pure/sniff/columns.hpp"
#include "pure/sniff/rows.hpp"

namespace parallel_copy::sniff {

// In any case of ASCII letters.
bool is_one_of(std::string_view value, std::initializer_list<std::string_view> words);

// A number or a date.
bool is_figure(std::string_view value);
// Whether it could be a column's name: it starts with a letter or the like, and is no way to say NULL.
bool is_wordy(std::string_view value);
bool is_null_word(std::string_view value);
// For text that is alone on a line: whether it is more like a sentence or a mark than like a name.
bool reads_like_note(std::string_view value);

// Counts the values of typed columns, other than NULL. It errs towards a fit: it tells data from names and
// notes, and leaves validity to the server.
struct TypeFit {
    std::size_t fitting = 0;
    std::size_t misfits = 0;
    std::size_t words = 0; // Misfits that could be names.
};

TypeFit fit_types(const Row& row, Columns columns);

} // namespace parallel_copy::sniff
