// The work is done in pure/scan/kernels/convert_bytes.hpp.
#include "pure/scan/byte_table.hpp"

#include "pure/scan/kernels/table.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

constexpr bool is_ascii(char byte) {
    return static_cast<std::uint8_t>(byte) < 0x80;
}

} // namespace

ByteTable::ByteTable() {
    for (std::uint8_t byte = 1; byte < 0x80; ++byte)
        characters[byte] = {{static_cast<char>(byte)}, 1};
    refused_by_low_nibble.fill(0xFF);
}

bool ByteTable::define(std::uint8_t byte, std::string_view text) {
    if (byte < 0x80)
        return byte != 0 && text.size() == 1 && text[0] == static_cast<char>(byte);
    if (text.empty() || text.size() > max_growth || std::any_of(text.begin(), text.end(), is_ascii))
        return false;
    Character& character = characters[byte];
    character.size = text.copy(character.bytes.data(), max_growth);
    refused_by_low_nibble[byte & 0x0F] &= ~(1U << (byte >> 4 & 7));
    return true;
}

std::size_t convertible_prefix(const ByteTable& table, const char* data, std::size_t size, Kernel kernel) {
    return kernel_table(kernel).convertible_prefix(table, data, size);
}

std::size_t convert_bytes(const ByteTable& table, const char* data, std::size_t size, char* out,
                          Kernel kernel) {
    return kernel_table(kernel).convert_bytes(table, data, size, out);
}

} // namespace parallel_copy
