// Turns a field that FieldScanner marked as escaped into its value.
#pragma once

#include "pure/scan/kernel.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

struct Unescaped {
    std::size_t size = 0;
    std::uint32_t line_breaks = 0;   // CSV: the counted_break bytes inside quotes.
    bool unterminated = false;       // CSV: a quote is open at the field's end.
    bool needs_verification = false; // Text: an octal or hex escape made a NUL or a byte beyond ASCII.
};

// As counted_break: count each LF, CRLF and lone CR, as RowSplitter does with LineEnd::any.
inline constexpr char any_break = '\0';

// For both, "out" has size + input_padding writable bytes and does not overlap the field. No NUL is added.

Unescaped unquote_csv(const char* field, std::size_t size, char quote, char escape, char counted_break,
                      char* out, Kernel kernel = Kernel::automatic);

// A lone backslash at the end is dropped.
Unescaped unescape_text(const char* field, std::size_t size, char* out, Kernel kernel = Kernel::automatic);

// Each LF, CRLF and lone CR counts once. The text needs no padding.
std::uint32_t count_line_ends(std::string_view text);

} // namespace parallel_copy
