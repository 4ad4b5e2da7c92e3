// The backslash sequences of the text format.
#pragma once

#include <array>
#include <cstddef>

namespace parallel_copy {

struct Escape {
    char byte;
    bool numeric;
    std::size_t size; // Without the backslash.
};

// What a backslash makes of the next byte, unless a number follows.
inline constexpr std::array<char, 256> simple_escapes = [] {
    std::array<char, 256> meanings{};
    for (std::size_t byte = 0; byte < meanings.size(); ++byte)
        meanings[byte] = static_cast<char>(byte);
    meanings['b'] = '\b';
    meanings['f'] = '\f';
    meanings['n'] = '\n';
    meanings['r'] = '\r';
    meanings['t'] = '\t';
    meanings['v'] = '\v';
    return meanings;
}();

// 16 for a byte that is no digit in any base up to that.
constexpr unsigned digit_value(char byte) {
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    const int lower = byte | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

// Decodes what follows a backslash, of which at least one byte is available.
constexpr Escape decode_escape(const char* text, std::size_t available) {
    const bool octal = text[0] >= '0' && text[0] <= '7';
    const bool hex = text[0] == 'x' && available > 1 && digit_value(text[1]) < 16;
    if (!octal && !hex)
        return {simple_escapes[static_cast<unsigned char>(text[0])], false, 1};

    // Three bytes are the most in either form: three digits, or "x" and two.
    const unsigned base = hex ? 16 : 8;
    std::size_t size = hex ? 1 : 0;
    unsigned value = 0;
    for (; size < 3 && size < available && digit_value(text[size]) < base; ++size)
        value = value * base + digit_value(text[size]);
    return {static_cast<char>(value), true, size};
}

} // namespace parallel_copy
