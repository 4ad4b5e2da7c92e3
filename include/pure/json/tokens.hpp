// The strings, numbers and words of JSON.
//
// Any text in this folder is followed by input_padding readable bytes. Bytes beyond ASCII pass unchecked.
#pragma once

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"

#include <algorithm>

namespace parallel_copy::json {

enum class Kind : std::uint8_t { absent, null, boolean, integer, decimal, string, array, object };

struct Value {
    bool is_number() const { return kind == Kind::integer || kind == Kind::decimal; }
    bool is_nested() const { return kind >= Kind::array; }
    // Of a string, with its escapes as they are.
    std::string_view contents() const { return {text.data() + 1, text.size() - 2}; }

    std::string_view text; // As it is written, with any quotes.
    Kind kind = Kind::absent;
    bool has_escapes = false; // Only known of a string.
};

constexpr bool is_space(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

constexpr const char* skip_spaces(const char* next, const char* end) {
    while (next < end && is_space(*next))
        ++next;
    return next;
}

// The first quote, backslash or control character. If there is none, the result is not before the end.
[[gnu::always_inline]] inline const char* find_string_stop(const char* next, const char* end) {
    for (; next < end; next += sizeof(vectors::Uint8x16)) {
        const auto bytes = digits::load<vectors::Uint8x16>(next);
        const auto stops = (bytes == '"') | (bytes == '\\') | (bytes < 0x20);
#ifdef __SSE2__
        using Chars [[gnu::vector_size(16)]] = char;
        if (const auto mask = static_cast<unsigned>(__builtin_ia32_pmovmskb128(Chars(stops))))
            return next + std::countr_zero(mask);
#else
        if (const auto halves = vectors::Uint64x2(stops); (halves[0] | halves[1]) != 0)
            return next +
                   (halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1])) / 8;
#endif
    }
    return next;
}

// From a backslash on. Returns the closing quote, or else the first fault or a place not before the end.
const char* pass_escapes(const char* next, const char* end);

[[gnu::always_inline]] inline const char* pass_digits(const char* next, const char* end) {
    std::size_t count = 0;
    do {
        count = digits::count_leading_digits(digits::load_digits(next));
        next += count;
    } while (count == digits::word_size && next < end);
    return std::min(next, end);
}

// These take a value that starts before the end, and return where it ends, or null if it is not valid. What
// follows it is the caller's to judge.

[[gnu::always_inline]] inline const char* scan_string(const char* start, const char* end, Value& value) {
    const char* next = find_string_stop(start + 1, end);
    const bool has_escapes = next < end && *next == '\\';
    if (has_escapes) [[unlikely]]
        next = pass_escapes(next, end);
    if (next >= end || *next != '"')
        return nullptr;
    value = {{start, next + 1}, Kind::string, has_escapes};
    return next + 1;
}

[[gnu::always_inline]] inline const char* scan_number(const char* start, const char* end, Value& value) {
    const char* part = start + (*start == '-' ? 1 : 0);
    const char* next = pass_digits(part, end);
    if (next == part || (*part == '0' && next > part + 1))
        return nullptr;
    Kind kind = Kind::integer;
    if (*next == '.' && next < end) {
        kind = Kind::decimal;
        part = next + 1;
        next = pass_digits(part, end);
    }
    if ((*next | 0x20) == 'e' && next < end && next > part) [[unlikely]] {
        kind = Kind::decimal;
        part = next + (next[1] == '+' || next[1] == '-' ? 2 : 1);
        next = pass_digits(part, end);
    }
    if (next <= part)
        return nullptr;
    value = {{start, next}, kind};
    return next;
}

[[gnu::always_inline]] inline const char* scan_scalar(const char* start, const char* end, Value& value) {
    if (*start == '"')
        return scan_string(start, end, value);
    if (*start <= '9')
        return scan_number(start, end, value);
    // Without a branch between true and false, which could not be predicted.
    const std::size_t size = *start == 'f' ? 5 : 4;
    const std::uint64_t word = digits::keep_first(digits::load<std::uint64_t>(start), size);
    const bool is_null = word == digits::word_of("null");
    const std::uint64_t truth = size == 5 ? digits::word_of("false") : digits::word_of("true");
    if ((!is_null && word != truth) || start + size > end)
        return nullptr;
    value = {{start, size}, is_null ? Kind::null : Kind::boolean};
    return start + size;
}

struct Escape {
    // Zero and lone surrogates stand for no character that a database can hold.
    bool is_character() const { return code != 0 && (code & ~0x7FFU) != 0xD800; }

    char32_t code;
    std::size_t size; // With its backslash. A pair of surrogates is one escape.
};

// The text is part of a valid string, and begins at a backslash.
Escape read_escape(std::string_view text);

// Returns the size, which is at most 4.
std::size_t write_utf8(char32_t code, char* out);

// A sign, and more digits than any integer type has.
inline constexpr std::size_t max_whole_number_size = 32;

// Writes a valid number such as 1.0 or 1e3 as an integer. Returns 0 if it has a fraction, or is too long.
std::size_t write_whole_number(std::string_view number, char* out);

} // namespace parallel_copy::json
