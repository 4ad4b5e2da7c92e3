#include "pure/json/tokens.hpp"

#include "pure/scan/kernels/escapes.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::json {
namespace {

constexpr std::size_t unicode_escape_size = 6;

char32_t code_in(const char* escape) {
    char32_t code = 0;
    for (std::size_t i = 2; i < unicode_escape_size; i++)
        code = code << 4 | digit_value(escape[i]);
    return code;
}

// Returns 0 for one that is not valid. One that the end cuts short reaches beyond it.
std::size_t escape_size(const char* escape, const char* end) {
    if (escape + 1 == end || std::string_view("\"\\/bfnrt").find(escape[1]) != std::string_view::npos)
        return 2;
    const bool has_digits = std::all_of(escape + 2, std::min(escape + unicode_escape_size, end),
                                        [](char byte) { return digit_value(byte) < 16; });
    return escape[1] == 'u' && has_digits ? unicode_escape_size : 0;
}

} // namespace

const char* pass_escapes(const char* next, const char* end) {
    while (next < end && *next == '\\') {
        const std::size_t size = escape_size(next, end);
        if (size == 0)
            break;
        next = find_string_stop(next + size, end);
    }
    return next;
}

Escape read_escape(std::string_view text) {
    if (text[1] != 'u')
        return {static_cast<char32_t>(simple_escapes[static_cast<unsigned char>(text[1])]), 2};
    const char32_t first = code_in(text.data());
    text.remove_prefix(unicode_escape_size);
    if ((first & 0xFC00) == 0xD800 && text.starts_with("\\u")) {
        if (const char32_t second = code_in(text.data()); (second & 0xFC00) == 0xDC00)
            return {0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF)), 2 * unicode_escape_size};
    }
    return {first, unicode_escape_size};
}

std::size_t write_utf8(char32_t code, char* out) {
    if (code < 0x80) {
        *out = static_cast<char>(code);
        return 1;
    }
    const std::size_t size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (std::size_t i = size - 1; i > 0; i--, code >>= 6)
        out[i] = static_cast<char>(0x80 | (code & 0x3F));
    out[0] = static_cast<char>(0xF00U >> size | code);
    return size;
}

std::size_t write_whole_number(std::string_view number, char* out) {
    auto take = [&](std::string_view marks) {
        const bool is_there = !number.empty() && marks.find(number[0]) != std::string_view::npos;
        number.remove_prefix(is_there ? 1 : 0);
        return is_there;
    };
    const bool is_negative = take("-");
    const std::string_view whole = digits::take_digits(number);
    const std::string_view fraction = take(".") ? digits::take_digits(number) : "";
    const bool shifts_left = take("eE") && !take("+") && take("-");
    // No text has as many digits as the limit, so nothing changes beyond it.
    std::int64_t exponent = 0;
    for (const char digit : number)
        exponent = std::min<std::int64_t>(exponent * 10 + (digit - '0'), INT64_MAX / 16);

    const std::int64_t point = std::ssize(whole) + (shifts_left ? -exponent : exponent);
    const std::size_t sign_size = is_negative ? 1 : 0;
    std::size_t size = sign_size;
    std::int64_t place = 0;
    for (const std::string_view part : {whole, fraction}) {
        for (const char digit : part) {
            const bool is_before_point = place++ < point;
            if (digit == '0' && (!is_before_point || size == sign_size))
                continue;
            if (!is_before_point || size == max_whole_number_size)
                return 0;
            out[size++] = digit;
        }
    }
    if (size == sign_size) {
        out[0] = '0';
        return 1;
    }
    for (; place < point; place++) {
        if (size == max_whole_number_size)
            return 0;
        out[size++] = '0';
    }
    if (is_negative)
        out[0] = '-';
    return size;
}

} // namespace parallel_copy::json
