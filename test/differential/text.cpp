#include "text.hpp"

#include <stdexcept>

namespace differential {

std::string fill(std::string_view pattern, std::initializer_list<Argument> arguments) {
    std::string result;
    for (const Argument& argument : arguments) {
        const std::size_t hole = pattern.find("{}");
        if (hole == std::string_view::npos)
            throw std::logic_error("more arguments than holes after: " + result);
        result.append(pattern.substr(0, hole)).append(argument.text);
        pattern.remove_prefix(hole + 2);
    }
    return result.append(pattern);
}

std::string join(const Strings& parts, std::string_view separator) {
    std::string result;
    for (std::size_t i = 0; i < parts.size(); ++i)
        result.append(i == 0 ? "" : separator).append(parts[i]);
    return result;
}

Strings split(std::string_view text, char separator) {
    Strings parts(1);
    for (const char byte : text) {
        if (byte == separator)
            parts.emplace_back();
        else
            parts.back() += byte;
    }
    return parts;
}

void append(Strings& to, const Strings& more) {
    to.insert(to.end(), more.begin(), more.end());
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

std::string zero_padded(long long number, std::size_t width) {
    const std::string digits = std::to_string(number);
    return std::string(digits.size() < width ? width - digits.size() : 0, '0') + digits;
}

std::string sql_literal(const std::string& text) {
    return "'" + replace_all(text, "'", "''") + "'";
}

std::string from_hex(std::string_view hex) {
    std::string bytes;
    for (std::size_t i = 0; i + 1 < hex.size(); i += 2)
        bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
    return bytes;
}

std::size_t utf8_length(char lead) {
    const auto byte = static_cast<unsigned char>(lead);
    if (byte < 0xc0)
        return 1;
    if (byte < 0xe0)
        return 2;
    return byte < 0xf0 ? 3 : 4;
}

std::string printable(std::string_view text, std::size_t limit) {
    std::string result;
    for (const char character : text.substr(0, limit)) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte >= ' ' && byte <= '~')
            result += character;
        else
            result += {'<', hex_digits[byte / 16], hex_digits[byte % 16], '>'};
    }
    return text.size() > limit ? fill("{}... ({} bytes)", {result, text.size()}) : result;
}

} // namespace differential
