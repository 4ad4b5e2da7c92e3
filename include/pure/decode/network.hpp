// Text to inet and cidr.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

struct NetworkAddress {
    std::array<std::uint8_t, 16> bytes;
    std::uint8_t size; // 4 or 16
    std::uint8_t prefix_bits;
    bool has_prefix;

    // Whether it says how long its prefix is, and has no bit set after that.
    bool is_network() const;
};

// Accepts four decimal numbers without leading zeros, or IPv6 in hexadecimal, and an optional /length.
bool decode_address(std::string_view text, NetworkAddress& out);

} // namespace parallel_copy
