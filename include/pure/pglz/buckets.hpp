// How the server's compressor would spread a value's positions over the buckets of its hash table. It settles
// for less with each entry of a bucket that it tries, matching or not, so its collisions shape its output.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

class PglzBuckets {
public:
    void start(std::string_view value);

    // How many entries the server tries at `position` before the one `offset` back, which must start with the
    // same four bytes. `position` must not decrease from call to call.
    std::size_t tried_before(std::size_t position, std::size_t offset) {
        if (position >= ranked_)
            rank_through(position);
        return static_cast<Rank>(ranks_[position % ring_size] - ranks_[(position - offset) % ring_size] - 1);
    }

    // The offset at which the server finds the value's last three bytes again, or 0.
    [[nodiscard]] std::size_t offset_of_tail() const;

private:
    // A position's number in its bucket. Only differences count, so the counters are never reset.
    using Rank = std::uint16_t;

    static constexpr std::size_t max_buckets = 8192;
    static constexpr std::size_t ring_size = 8192;
    static constexpr std::size_t group_size = 64;

    void rank_through(std::size_t position);

    std::string_view value_;
    unsigned mask_ = 0;
    std::size_t ranked_ = 0;
    std::array<Rank, ring_size> ranks_{};
    std::array<Rank, max_buckets> counters_{};
};

} // namespace parallel_copy
