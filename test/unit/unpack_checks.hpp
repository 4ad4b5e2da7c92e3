// Ways to drive the unpackers, shared by the unit tests and the fuzzers. Every buffer has its exact size, so
// that a sanitizer sees any access beyond it.
#pragma once

#include "pure/unpack/utf16.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace parallel_copy::unpack_checks {

struct Pieces {
    std::size_t input = 1 << 20;
    std::size_t output = 1 << 16;
};

// The output's pieces must hold a character.
inline std::string transcode(std::string_view input, bool big_endian, Pieces pieces) {
    std::string text;
    std::vector<char> output(pieces.output);
    std::string held;
    for (bool at_eof = false; !at_eof;) {
        at_eof = input.empty();
        const std::string_view piece = input.substr(0, pieces.input);
        input.remove_prefix(piece.size());
        held += piece;
        const std::vector<char> offered(held.begin(), held.end());
        std::span<const char> rest = offered;
        for (;;) {
            const Utf16Step step = utf16_to_utf8(rest, big_endian, at_eof, output);
            text.append(output.data(), step.produced);
            rest = rest.subspan(step.consumed);
            if (step.consumed == 0)
                break;
        }
        if (rest.size() > (at_eof ? 0 : 3))
            return "too much was held back";
        held.assign(rest.begin(), rest.end());
    }
    return text;
}

inline std::string model_utf8(std::uint32_t code) {
    if (code < 0x80)
        return {static_cast<char>(code)};
    std::string bytes;
    std::uint32_t lead_limit = 0x40;
    for (; code >= lead_limit; code /= 64, lead_limit /= 2)
        bytes.insert(bytes.begin(), static_cast<char>(0x80 + code % 64));
    return static_cast<char>(0x100 - 2 * lead_limit + code) + bytes;
}

inline std::string model_transcode(std::string_view input, bool big_endian) {
    const auto unit_at = [&](std::size_t at) -> std::uint32_t {
        const auto first = static_cast<unsigned char>(input[at]);
        const auto second = static_cast<unsigned char>(input[at + 1]);
        return big_endian ? first * 256 + second : second * 256 + first;
    };
    std::string text;
    for (std::size_t at = 0; at + 2 <= input.size(); at += 2) {
        const std::uint32_t unit = unit_at(at);
        const std::uint32_t next = at + 4 <= input.size() ? unit_at(at + 2) : 0;
        if (unit < 0xD800 || unit > 0xDFFF) {
            text += model_utf8(unit);
        } else if (unit < 0xDC00 && next >= 0xDC00 && next <= 0xDFFF) {
            text += model_utf8(0x10000 + (unit - 0xD800) * 1024 + next - 0xDC00);
            at += 2;
        } else {
            text += '\xFF';
        }
    }
    return input.size() % 2 == 0 ? text : text + '\xFF';
}

} // namespace parallel_copy::unpack_checks
