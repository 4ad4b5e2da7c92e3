#include "pure/pglz/history.hpp"

#include "pure/base/digits.hpp"
#include "pure/base/vectors.hpp"

#include <algorithm>
#include <bit>

#include "pure/base/no_server.hpp"

namespace parallel_copy {

using digits::load;

void PglzHistory::start(std::string_view value) {
    first_ = stamp(linked_);
    linked_ = 0;
    value_ = value;
}

// Chains do not depend on which matches are chosen. So they are built ahead, in loops without a branch on
// the data.
void PglzHistory::link_block() {
    const std::size_t begin = linked_;
    const std::size_t end = std::min(begin + block_size, value_.size() + 1 - key_size);
    for (; linked_ < end; linked_ += group_size)
        link_group(linked_, std::min(group_size, end - linked_));
    for (std::size_t start = begin; start < end; start += group_size)
        occupied_[(start - begin) / group_size] = find_occupied(start);
}

void PglzHistory::link_group(std::size_t start, std::size_t count) {
    constexpr std::uint32_t golden_ratio = 0x9e3779b1; // its fraction, in 32 bits
    const char* bytes = value_.data() + start;
    const Stamp first = stamp(start);
    Stamp* links = &links_[first % ring_size];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) {
        Stamp& latest = latest_[(load<std::uint32_t>(bytes + i) * golden_ratio) >> (32 - hash_bits)];
        links[i] = latest;
        latest = static_cast<Stamp>(first + i);
    }
}

std::uint64_t PglzHistory::find_occupied(std::size_t start) const {
    using Stamps = vectors::Uint16x8;
    using Flags = vectors::Uint8x8;
    constexpr std::size_t lanes = sizeof(Stamps) / sizeof(Stamp);
    // Multiplying by this adds up the bytes of a word in its top byte.
    constexpr std::uint64_t each_byte = 0x0101010101010101;

    const auto reach = static_cast<Stamp>(std::min(start + group_size, max_offset));
    const Stamp* links = &links_[stamp(start) % ring_size];
    Stamps own = Stamps{0, 1, 2, 3, 4, 5, 6, 7} + stamp(start);
    std::uint64_t bits = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < group_size; i += lanes, own += Stamp{lanes}) {
        const Stamps offsets = own - load<Stamps>(reinterpret_cast<const char*>(links + i));
        const Stamps near = (offsets <= reach) & Stamps{1, 2, 4, 8, 16, 32, 64, 128};
        bits |= (std::bit_cast<std::uint64_t>(__builtin_convertvector(near, Flags)) * each_byte) >> 56 << i;
    }
    return bits;
}

} // namespace parallel_copy
