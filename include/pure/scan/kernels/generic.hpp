// Builds a kernel from the algorithms, which are written once, and a class Cpu that supplies:
//
//   Block                 64 bytes: Block(bytes), store(out), equal(byte), nul_or_beyond_ascii()
//   prefix_xor(mask)      bit i is the parity of bits 0 to i
//   pack_bytes(bytes, kept, out)   copies the marked bytes of a block; may overwrite 64 bytes
//   store_field_ends(...) optional: a faster way than that of find_fields.hpp
//   Bytes                 a vector, with load, look_up, saturating_minus and any, for UTF-8;
//                         or else has_utf8_fault(block)
//
// Include this after selecting the instruction set, and common.hpp before. Everything that is defined in
// between must be a template on Cpu, which is local to its file, so that no code is shared between kernels.
#pragma once

#include "pure/scan/kernels/check_encoding.hpp"
#include "pure/scan/kernels/convert_bytes.hpp"
#include "pure/scan/kernels/find_fields.hpp"
#include "pure/scan/kernels/sift_quotes.hpp"
#include "pure/scan/kernels/skim_nesting.hpp"
#include "pure/scan/kernels/skim_rows.hpp"
#include "pure/scan/kernels/unescape_fields.hpp"

namespace parallel_copy {

template <class Cpu>
inline constexpr KernelTable generic_kernel = {
    .skim_rows = skim_rows<Cpu>,
    .find_fields = find_fields<Cpu>,
    .sift_quotes = SiftQuotes<Cpu>::run,
    .skim_nesting = skim_nesting<Cpu>,
    .unquote_csv = unquote_csv_field<Cpu, false>,
    .unquote_csv_any_break = unquote_csv_field<Cpu, true>,
    .unescape_text = unescape_text_field<Cpu>,
    .valid_ascii_prefix = check_ascii<Cpu>,
    .valid_utf8_prefix = check_utf8<Cpu>,
    .convertible_prefix = check_by_table<Cpu>,
    .convert_bytes = convert_by_table<Cpu>,
};

} // namespace parallel_copy
