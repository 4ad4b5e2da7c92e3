// Recognises the quoted fields whose value is just what lies between their quotes.
#pragma once

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"
#include "pure/scan/syntax.hpp"

namespace parallel_copy {

// For short fields only. Its value then holds no quote, escape or line end. The field must be padded.
[[gnu::always_inline]] inline bool is_simply_quoted(const char* field, std::size_t size,
                                                    const Dialect& dialect) {
    using namespace vectors;
    constexpr std::size_t longest = 64;
    constexpr Int8x16 lanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const std::size_t inner = size - 2;
    if (inner > longest || field[0] != dialect.quote || field[size - 1] != dialect.quote)
        return false;

    Int8x16 unusual{};
    std::size_t done = 0;
    do {
        const auto bytes = digits::load<Int8x16>(field + 1 + done);
        unusual |= ((bytes == static_cast<std::int8_t>(dialect.quote)) |
                    (bytes == static_cast<std::int8_t>(dialect.escape)) | (bytes == '\n') | (bytes == '\r')) &
                   (lanes < static_cast<std::int8_t>(inner - done));
        done += sizeof(bytes);
    } while (done < inner);
    const auto halves = std::bit_cast<Uint64x2>(unusual);
    return (halves[0] | halves[1]) == 0;
}

} // namespace parallel_copy
