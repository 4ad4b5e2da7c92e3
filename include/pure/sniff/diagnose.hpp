// Recognises why a row could not be read, and words a hint. Following one must never lose data.
#pragma once

#include "pure/decode/date_forms.hpp"
#include "pure/scan/syntax.hpp"
#include "pure/sniff/columns.hpp"
#include "pure/sniff/wording.hpp"

namespace parallel_copy {

enum class RowFault : std::uint8_t { too_few_fields, too_many_fields, open_quote, bad_value, null_value };

struct FailedRow {
    RowFault fault = RowFault::bad_value;
    std::string_view text;       // Without its line end. It may be most of a huge file.
    std::uint64_t last_line = 0; // As the error's context gives it.
    bool is_first_row = false;   // No data row comes before it in its file.
    bool has_header = false;     // A header was skipped or read.
    Columns columns;             // One for each field that is expected.
    std::size_t column = 0;      // For bad_value and null_value.
    std::string_view value;      // For bad_value, without quotes.
};

struct Conventions {
    Dialect dialect;
    std::optional<DateOrder> date_order = DateOrder::mdy; // None if it is not that of DateStyle.
    char decimal_separator = '.';
    std::string_view thousands_separator;
    std::span<const Marker> null_words;
};

// One or two sentences with the cause and the option that fixes it, or none.
Sentence diagnose(const FailedRow& row, const Conventions& conventions);

namespace sniff {
// A quote that swallowed the rest of the input, or the lines up to another quote.
std::string hint_at_quote(const FailedRow& row, const Dialect& dialect);
// A value that is right by other conventions.
std::string hint_at_value(const FailedRow& row, const Conventions& conventions);
} // namespace sniff

} // namespace parallel_copy
