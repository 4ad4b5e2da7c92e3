#include "pure/decode/network.hpp"

#include "pure/base/digits.hpp"

#include <algorithm>
#include <charconv>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

bool take(std::string_view& text, char wanted) {
    const bool is_there = text.starts_with(wanted);
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
}

// The lengths of an address's numbers are too irregular for a loop over their digits.
[[gnu::always_inline]] inline bool take_decimal(std::string_view& text, unsigned limit, std::uint8_t& out) {
    using namespace digits;
    const std::uint64_t word = load_digits(text.data());
    const std::size_t count = std::min(count_leading_digits(word), text.size());
    if (!size_within(count, 3))
        return false;
    const std::uint64_t value = values_of_halves(align_right(word, count)) >> 32;
    const bool has_leading_zero = (int{count > 1} & int{text[0] == '0'}) != 0;
    out = static_cast<std::uint8_t>(value);
    text.remove_prefix(count);
    return value <= limit && !has_leading_zero;
}

bool take_version_4(std::string_view& text, NetworkAddress& out) {
    out.size = 4;
    for (std::size_t i = 0; i < out.size; ++i) {
        if ((i > 0 && !take(text, '.')) || !take_decimal(text, UINT8_MAX, out.bytes[i]))
            return false;
    }
    return true;
}

// "::" stands for one or more groups of zeros.
bool take_version_6(std::string_view& text, NetworkAddress& out) {
    constexpr std::size_t no_gap = SIZE_MAX;
    out.size = 16;
    out.bytes = {};
    std::size_t filled = 0;
    std::size_t gap = no_gap;
    while (!text.empty() && text[0] != '/') {
        if (gap == no_gap && text.starts_with("::")) {
            gap = filled;
            text.remove_prefix(2);
            continue;
        }
        if (filled == out.size || (filled > 0 && filled != gap && !take(text, ':')))
            return false;
        std::uint16_t group = 0;
        const auto [end, error] =
            std::from_chars(text.data(), text.data() + std::min<std::size_t>(text.size(), 4), group, 16);
        if (error != std::errc{})
            return false;
        text.remove_prefix(end - text.data());
        out.bytes[filled++] = static_cast<std::uint8_t>(group >> 8);
        out.bytes[filled++] = static_cast<std::uint8_t>(group);
    }
    if (gap == no_gap)
        return filled == out.size;
    std::rotate(out.bytes.begin() + gap, out.bytes.begin() + filled, out.bytes.end());
    return filled < out.size;
}

} // namespace

bool NetworkAddress::is_network() const {
    for (std::size_t i = prefix_bits / 8; i < size; ++i) {
        if ((bytes[i] & (0xff >> (i == prefix_bits / 8U ? prefix_bits % 8 : 0))) != 0)
            return false;
    }
    return has_prefix;
}

bool decode_address(std::string_view text, NetworkAddress& out) {
    std::string_view rest = text;
    if (!take_version_4(rest, out) && !take_version_6(rest = text, out))
        return false;
    out.prefix_bits = static_cast<std::uint8_t>(8 * out.size);
    out.has_prefix = take(rest, '/');
    return (!out.has_prefix || take_decimal(rest, out.prefix_bits, out.prefix_bits)) && rest.empty();
}

} // namespace parallel_copy
