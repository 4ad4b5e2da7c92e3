#include "pure/sniff/wording.hpp"

#include <algorithm>
#include <bit>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

// In every encoding that a database can have, a byte below 0x80 is a whole character. Other characters are
// counted only as long as they look like UTF-8.
std::string_view cut(std::string_view text, std::size_t size) {
    if (text.size() <= size)
        return text;
    std::size_t end = 0;
    for (std::size_t at = 0, owed = 0; at < size && (owed > 0) == ((text[at] & 0xC0) == 0x80); ++at) {
        owed = owed > 0 ? owed - 1 : std::max(std::countl_one(static_cast<unsigned char>(text[at])), 1) - 1;
        end = owed == 0 ? at + 1 : end;
    }
    constexpr std::size_t longest_character = 4;
    if (size - end < longest_character)
        return text.substr(0, end);
    while (size > 0 && (text[size - 1] & 0x80) != 0)
        --size;
    return text.substr(0, size);
}

bool is_control(char c) {
    return static_cast<unsigned char>(c) < ' ';
}

} // namespace

Sentence::Sentence(const std::string& text) {
    std::ranges::copy(cut(text, text_.size() - 1), text_.begin());
}

namespace sniff {

std::string_view excerpt(std::string_view value) {
    constexpr std::size_t max_shown_size = 60;
    const std::string_view start = cut(value, max_shown_size);
    return start.substr(0, start.find_first_of(std::string_view("\r\n\0", 3)));
}

std::string shown(std::string_view value) {
    const std::string_view start = excerpt(value);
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

std::string cite(std::uint64_t line, std::string_view value) {
    return "Line " + std::to_string(line) + " has " + shown(value);
}

} // namespace sniff
} // namespace parallel_copy
