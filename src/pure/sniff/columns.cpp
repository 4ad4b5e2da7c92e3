#include "pure/sniff/columns.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

// Latin, Greek and Cyrillic capitals whose small letters take two bytes too. The locale is of no help,
// since a name must match in the same way on every server.
unsigned small_letter(unsigned code) {
    const auto within = [code](unsigned low, unsigned high) { return code >= low && code <= high; };
    if ((within(0xC0, 0xDE) && code != 0xD7) || within(0x391, 0x3AB) || within(0x410, 0x42F))
        return code + 0x20;
    if (within(0x400, 0x40F))
        return code + 0x50;
    if (within(0x100, 0x12F) || within(0x132, 0x137) || within(0x14A, 0x177))
        return code | 1;
    if (within(0x139, 0x148) || within(0x179, 0x17E))
        return code + (code & 1);
    return code == 0x3C2 ? 0x3C3 : code; // The final sigma has no capital of its own.
}

// Removes the first character, and returns its bytes in lower case, the first in the higher place.
unsigned take_folded(std::string_view& name) {
    const auto first = static_cast<unsigned char>(name.front());
    name.remove_prefix(1);
    if (first < 0xC2 || first > 0xDF || name.empty() || (name.front() & 0xC0) != 0x80)
        return first >= 'A' && first <= 'Z' ? first + ('a' - 'A') : first;
    const unsigned code = small_letter((first & 0x1FU) << 6 | (name.front() & 0x3FU));
    name.remove_prefix(1);
    return 0xC080 | (code >> 6) << 8 | (code & 0x3F);
}

} // namespace

std::string_view trim_name(std::string_view name) {
    while (name.starts_with(' ') || name.starts_with('\t') || name.starts_with(no_break_space))
        name.remove_prefix(name.starts_with(no_break_space) ? no_break_space.size() : 1);
    while (name.ends_with(' ') || name.ends_with('\t') || name.ends_with(no_break_space))
        name.remove_suffix(name.ends_with(no_break_space) ? no_break_space.size() : 1);
    return name;
}

bool same_name(std::string_view field, std::string_view column) {
    field = trim_name(field);
    column = trim_name(column);
    if (field.size() != column.size())
        return false;
    while (!field.empty() && !column.empty()) {
        if (take_folded(field) != take_folded(column))
            return false;
    }
    return true;
}

std::string folded_name(std::string_view name) {
    std::string folded;
    for (name = trim_name(name); !name.empty();) {
        const unsigned bytes = take_folded(name);
        if (bytes > 0xFF)
            folded += static_cast<char>(bytes >> 8);
        folded += static_cast<char>(bytes);
    }
    return folded;
}

} // namespace parallel_copy
