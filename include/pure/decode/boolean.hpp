// Text to boolean.
#pragma once

#include "pure/base/digits.hpp"

namespace parallel_copy {

namespace boolean_detail {

struct Spelling {
    std::uint64_t word = 0;
    std::uint32_t size = 0;
    bool value = false;
};

// A perfect hash of the spellings. It sees only the size and the low five bits of the first character,
// which are the same in either case.
constexpr std::size_t slot_of(std::uint64_t word, std::size_t size) {
    return (word + 4 * size) % 32;
}

inline constexpr std::array<Spelling, 32> spellings = [] {
    std::array<Spelling, 32> table{};
    const auto add = [&table](const char* text, bool value) {
        const std::uint64_t word = digits::word_of(text);
        const auto size = static_cast<std::uint32_t>(71 - std::countl_zero(word)) / 8;
        table[slot_of(word, size)] = {word, size, value};
    };
    for (const char* text : {"t", "true", "y", "yes", "on", "1"})
        add(text, true);
    for (const char* text : {"f", "false", "n", "no", "off", "0"})
        add(text, false);
    return table;
}();

} // namespace boolean_detail

// Accepts t, true, y, yes, on, 1, f, false, n, no, off and 0, in any case.
inline bool decode_bool(const char* text, std::size_t size, bool& out) {
    using namespace digits;
    if (!size_within(size, word_size)) [[unlikely]]
        return false;

    const std::uint64_t word = keep_first(load<std::uint64_t>(text), size);
    const boolean_detail::Spelling& spelling = boolean_detail::spellings[boolean_detail::slot_of(word, size)];
    // Letters have bit 6 set and digits have not. Copying it to bit 5 lowers the case of letters alone.
    const std::uint64_t lowered = word | ((word & in_every_byte(0x40)) >> 1);
    out = spelling.value;
    return lowered == spelling.word && size == spelling.size;
}

} // namespace parallel_copy
