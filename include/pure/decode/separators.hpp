// Rewrites a number with other separators as the server's input functions expect it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

struct Separators {
    char decimal = '.';
    std::uint8_t thousands_size = 0;
    std::array<char, 4> thousands_bytes{}; // One character.

    std::string_view thousands() const { return {thousands_bytes.data(), thousands_size}; }
    bool are_standard() const { return decimal == '.' && thousands_size == 0; }
};

inline constexpr std::size_t misplaced_separator = SIZE_MAX;

// Writes the field with a point for its decimal separator and without its thousands separators, and returns
// the size. Whether that is a number is left to the decoder.
//
// Returns misplaced_separator for a point that is neither separator, and for digits that are not grouped in
// threes (1,234,567) or in the Indian way (12,34,567), since such a field may mean something else.
//
// The field is followed by input_padding readable bytes, and "out" has room for size + input_padding.
std::size_t standardise_number(const char* field, std::size_t size, const Separators& separators, char* out);

} // namespace parallel_copy
