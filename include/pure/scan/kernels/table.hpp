// The entry points of one kernel.
#pragma once

#include "pure/scan/byte_table.hpp"
#include "pure/scan/cut.hpp"
#include "pure/scan/field_scanner.hpp"
#include "pure/scan/kernel.hpp"
#include "pure/scan/nesting.hpp"
#include "pure/scan/row_splitter.hpp"
#include "pure/scan/sieve.hpp"
#include "pure/scan/syntax.hpp"
#include "pure/scan/unescape.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace parallel_copy {

struct KernelTable {
    // Advances "cut" and "state" over whole blocks of ordinary rows. It stops before a block with anything
    // that needs a decision, and always leaves the last byte and the last allowed row end to the caller.
    void (*skim_rows)(const Dialect& dialect, const char* data, std::size_t size, std::uint32_t max_rows,
                      RowState& state, Cut& cut);
    // Reports the delimiters and terminators of as many blocks as surely fit.
    std::size_t (*find_fields)(const Dialect& dialect, FieldCursor& cursor, FieldEnd* out,
                               std::size_t capacity);
    // Lists the offsets of stray quotes. It stops before a row that may be a comment, before text that
    // follows a closing quote, and when the list may be full.
    Sifted (*sift_quotes)(const Dialect& dialect, const char* data, std::size_t size, SieveState& state,
                          std::uint32_t* strays, std::size_t capacity);
    // Returns the offset past the bracket that brings the depth to 0, or of an LF in a string, or "size".
    std::size_t (*skim_nesting)(const char* data, std::size_t size, Nesting& state);

    Unescaped (*unquote_csv)(const char* field, std::size_t size, char quote, char escape, char counted_break,
                             char* out);
    decltype(unquote_csv) unquote_csv_any_break;
    Unescaped (*unescape_text)(const char* field, std::size_t size, char* out);
    std::size_t (*valid_ascii_prefix)(const char* data, std::size_t size);
    std::size_t (*valid_utf8_prefix)(const char* data, std::size_t size);
    std::size_t (*convertible_prefix)(const ByteTable& table, const char* data, std::size_t size);
    std::size_t (*convert_bytes)(const ByteTable& table, const char* data, std::size_t size, char* out);
};

// Only those of the build's architecture are defined.
extern const KernelTable scalar_kernel;
extern const KernelTable avx2_kernel;
extern const KernelTable avx512_kernel;
extern const KernelTable neon_kernel;

// The table to use for each Kernel. It is needed for every escaped field, so it is filled in when the program
// or library is loaded, and no static initializer may scan.
using KernelChoices = std::array<const KernelTable*, static_cast<std::size_t>(Kernel::neon) + 1>;
extern const KernelChoices kernel_choices;

inline const KernelTable& kernel_table(Kernel kernel) {
    return *kernel_choices[static_cast<std::size_t>(kernel)];
}

// COPY allows a line end as the quote. Such a byte has two roles at once, which the kernels do not model.
constexpr bool quotes_with_line_end(const Dialect& dialect) {
    return dialect.format == FormatId::csv && (dialect.quote == '\n' || dialect.quote == '\r');
}

} // namespace parallel_copy
