#include "pure/decode/separators.hpp"

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using digits::is_digit;

bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

// A loop is cheaper than a call to memcmp for a character.
bool has_thousands_at(const char* at, const char* end, const Separators& separators) {
    if (separators.thousands_size == 0 || end - at < separators.thousands_size)
        return false;
    for (std::size_t i = 0; i < separators.thousands_size; ++i) {
        if (at[i] != separators.thousands_bytes[i])
            return false;
    }
    return true;
}

std::size_t copy_digits(const char*& at, const char* end, char*& out) {
    const char* const start = at;
    while (at < end && is_digit(*at))
        *out++ = *at++;
    return at - start;
}

// Copies the digits before the fraction, and returns whether they were grouped properly, or not at all.
bool copy_whole_part(const char*& at, const char* end, const Separators& separators, char*& out) {
    const char* const start = at;
    const std::size_t first = copy_digits(at, end, out);
    std::size_t middle = 0;
    std::size_t last = 0;
    while (has_thousands_at(at, end, separators)) {
        if (last != 0) {
            if ((last != 2 && last != 3) || (middle != 0 && middle != last))
                return false;
            middle = last;
        }
        at += separators.thousands_size;
        last = copy_digits(at, end, out);
        if (last == 0)
            return false;
    }
    // Nobody groups digits as 0,123, but many write a fraction so.
    return last == 0 || (last == 3 && first >= 1 && first <= (middle == 2 ? 2 : 3) && *start != '0');
}

[[gnu::noinline]] std::size_t standardise_grouped(const char* at, std::size_t size,
                                                  const Separators& separators, char* out) {
    const char* const field_end = at + size;
    const char* const out_start = out;
    const char* end = field_end;
    while (end > at && is_space(end[-1]))
        --end;
    while (at < end && is_space(*at))
        *out++ = *at++;
    if (at < end && (*at == '-' || *at == '+'))
        *out++ = *at++;
    if (!copy_whole_part(at, end, separators, out))
        return misplaced_separator;
    for (; at < end; ++at) {
        if (*at == separators.decimal)
            *out++ = '.';
        else if (*at == '.' || has_thousands_at(at, end, separators))
            return misplaced_separator;
        else
            *out++ = *at;
    }
    while (at < field_end)
        *out++ = *at++;
    return out - out_start;
}

} // namespace

// Most fields need only their decimal separator replaced, which takes one vector and no branch on the data.
std::size_t standardise_number(const char* field, std::size_t size, const Separators& separators, char* out) {
    using namespace vectors;
    constexpr Int8x16 positions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const auto decimal = static_cast<std::int8_t>(separators.decimal);
    const auto to_point = static_cast<std::int8_t>(decimal ^ '.');
    const auto thousands =
        static_cast<std::int8_t>(separators.thousands_size == 0 ? '.' : separators.thousands_bytes[0]);

    for (std::size_t done = 0; done < size; done += sizeof(Int8x16)) {
        const auto bytes = digits::load<Int8x16>(field + done);
        const auto count = static_cast<std::int8_t>(size - done < sizeof bytes ? size - done : sizeof bytes);
        const Int8x16 is_decimal = bytes == decimal;
        const Int8x16 needs_care = ((bytes == thousands) | (bytes == '.')) & ~is_decimal;
        const auto halves = std::bit_cast<Uint64x2>(needs_care & (positions < count));
        if ((halves[0] | halves[1]) != 0)
            return standardise_grouped(field, size, separators, out);
        const Int8x16 standard = bytes ^ (is_decimal & to_point);
        std::memcpy(out + done, &standard, sizeof standard);
    }
    return size;
}

} // namespace parallel_copy
