// For each position of a value, the chain of earlier positions that may start with the same four bytes.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

// A chain holds every such position within reach, nearest first, and a few strangers: those with the same
// hash, and those that an outdated stamp happens to name. Readers compare the bytes, so nothing is ever
// unlinked or cleared, not even between values.
class PglzHistory {
public:
    // A position modulo 2^16, counted on from one value to the next.
    using Stamp = std::uint16_t;

    static constexpr std::size_t key_size = 4;
    static constexpr std::size_t max_offset = 4094; // the server leaves the format's last offset unused

    // Follows one chain.
    class Walk {
    public:
        Walk(const PglzHistory& history, std::size_t position)
            : history_(history), origin_(history.stamp(position)), at_(origin_),
              reach_(position < max_offset ? position : max_offset) {}

        bool step() {
            const std::size_t nearest = offset_ + 1;
            at_ = history_.links_[at_ % ring_size];
            offset_ = static_cast<Stamp>(origin_ - at_);
            // An outdated stamp may also lead forward, which wraps around here.
            return offset_ - nearest < reach_ + 1 - nearest;
        }

        [[nodiscard]] std::size_t offset() const { return offset_; }

    private:
        const PglzHistory& history_;
        Stamp origin_;
        Stamp at_;
        std::size_t reach_;
        std::size_t offset_ = 0;
    };

    void start(std::string_view value);

    // The first position at or after `from` whose chain may hold something, or else one at or after `stop`.
    // Neither this nor a Walk may go back to an earlier position afterwards.
    std::size_t next_chain(std::size_t from, std::size_t stop) {
        while (from < stop) {
            if (from >= linked_)
                link_block();
            else if (const std::uint64_t bits =
                         occupied_[from % block_size / group_size] >> from % group_size)
                return from + static_cast<std::size_t>(std::countr_zero(bits));
            else
                from += group_size - from % group_size;
        }
        return from;
    }

private:
    static constexpr int hash_bits = 15;
    static constexpr std::size_t group_size = 64;
    static constexpr std::size_t block_size = 1024;
    static constexpr std::size_t ring_size = 8192;
    static_assert(ring_size >= max_offset + block_size);

    [[nodiscard]] Stamp stamp(std::size_t position) const { return static_cast<Stamp>(first_ + position); }
    void link_block();
    void link_group(std::size_t start, std::size_t count);
    [[nodiscard]] std::uint64_t find_occupied(std::size_t start) const;

    std::string_view value_;
    std::size_t linked_ = 0; // the end of the current block
    Stamp first_ = 0;        // a multiple of group_size, so that no group straddles the end of the ring
    std::array<std::uint64_t, block_size / group_size> occupied_{}; // a bit for each position of the block
    std::array<Stamp, ring_size> links_{};                          // by stamp
    std::array<Stamp, std::size_t{1} << hash_bits> latest_{};       // by hash
};

} // namespace parallel_copy
