#include "pure/sniff/wording.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t max_shown_size = 60;

// In every encoding that a database can have, a byte below 0x80 is a whole character.
std::string_view cut(std::string_view text, std::size_t size, bool is_utf8) {
    if (text.size() <= size)
        return text;
    while (size > 0 && (is_utf8 ? (text[size] & 0xC0) == 0x80 : (text[size - 1] & 0x80) != 0))
        --size;
    return text.substr(0, size);
}

bool is_control(char c) {
    return static_cast<unsigned char>(c) < ' ';
}

} // namespace

Sentence sentence(std::string_view text, bool is_utf8) {
    Sentence result;
    text = cut(text, result.text.size() - 1, is_utf8);
    std::copy(text.begin(), text.end(), result.text.begin());
    return result;
}

std::string shown(std::string_view value, bool is_utf8) {
    std::string_view start = cut(value, max_shown_size, is_utf8);
    start = start.substr(0, start.find_first_of(std::string_view("\r\n\0", 3)));
    return '"' + std::string(start) + (start.size() < value.size() ? "...\"" : "\"");
}

std::string literal(std::string_view text) {
    constexpr std::string_view hex = "0123456789abcdef";
    const bool has_escapes = std::any_of(text.begin(), text.end(), is_control);
    std::string result = has_escapes ? "E'" : "'";
    for (const char c : text) {
        if (c == '\t')
            result += "\\t";
        else if (is_control(c))
            result += {'\\', 'x', hex[c / 16], hex[c % 16]};
        else
            result.append(c == '\'' || (has_escapes && c == '\\') ? 2 : 1, c);
    }
    return result + '\'';
}

std::string literal(char character) {
    return literal(std::string_view(&character, 1));
}

std::string line_name(std::uint64_t line) {
    return "line " + std::to_string(line);
}

} // namespace parallel_copy::sniff
