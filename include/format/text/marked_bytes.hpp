// Carries invalid bytes through text that must be valid, so that only their row is rejected. Each becomes a
// NUL, which valid text never holds, and two bytes that no dialect gives a meaning.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

inline constexpr std::size_t marked_byte_size = 3;

inline void mark_byte(unsigned char byte, char* out) {
    out[0] = '\0';
    out[1] = static_cast<char>(0x80 | byte >> 4);
    out[2] = static_cast<char>(0x80 | (byte & 0x0f));
}

inline bool has_marked_bytes(std::string_view text) {
    return text.find('\0') != std::string_view::npos;
}

// Whether text in this encoding is converted for the database.
bool needs_conversion(int encoding);

// Raises the server's error for the first marked bytes.
[[noreturn]] void raise_marked_bytes(std::string_view text, int encoding);

} // namespace parallel_copy
