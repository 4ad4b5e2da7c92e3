// Skips the part of an input that is certainly valid, so that the server's verifier sees only the rest.
#pragma once

#include "pure/scan/kernel.hpp"

#include <cstddef>

namespace parallel_copy {

// The offset of the first byte that is NUL or beyond ASCII, or else the size.
std::size_t valid_ascii_prefix(const char* data, std::size_t size, Kernel kernel);

// The length of a prefix of whole, valid characters other than NUL. It ends at most utf8_prefix_slack bytes
// before the first faulty or incomplete character, or before the end.
std::size_t valid_utf8_prefix(const char* data, std::size_t size, Kernel kernel);

inline constexpr std::size_t utf8_prefix_slack = 67;

} // namespace parallel_copy
