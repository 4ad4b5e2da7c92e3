#include "pure/pglz/buckets.hpp"

#include "pure/pglz/history.hpp"

#include <algorithm>
#include <bit>

#include "pure/base/no_server.hpp"

namespace parallel_copy {

namespace {

constexpr std::size_t key_size = PglzHistory::key_size;
constexpr std::size_t max_offset = PglzHistory::max_offset;

// Plain char, as in the server: whether a byte's sign spreads into the hash depends on the platform.
unsigned widen(char byte) {
    return static_cast<unsigned>(byte); // NOLINT(bugprone-signed-char-misuse)
}

unsigned hash(const char* key) {
    return widen(key[0]) * 64 ^ widen(key[1]) * 16 ^ widen(key[2]) * 4 ^ widen(key[3]);
}

} // namespace

void PglzBuckets::start(std::string_view value) {
    constexpr std::size_t min_buckets = 512;
    value_ = value;
    mask_ = static_cast<unsigned>(std::clamp(8 * std::bit_floor(value.size()), min_buckets, max_buckets) - 1);
    ranked_ = 0;
}

// Many values never ask, so positions are ranked on demand, and only those still within reach.
void PglzBuckets::rank_through(std::size_t position) {
    static_assert(ring_size >= max_offset + group_size && ring_size % group_size == 0);
    const std::size_t keys = value_.size() + 1 - key_size;
    const unsigned mask = mask_;
    if (position > ranked_ + max_offset)
        ranked_ = (position - max_offset) / group_size * group_size;

    for (; ranked_ <= position; ranked_ += group_size) {
        const char* bytes = value_.data() + ranked_;
        std::array<char, group_size + key_size> padded;
        if (ranked_ + group_size > keys) {
            padded.fill(0);
            value_.copy(padded.data(), padded.size(), ranked_);
            bytes = padded.data();
        }
        // A loop of its own with a fixed count, which compilers turn into vector code.
        std::array<std::uint16_t, group_size> buckets;
        for (std::size_t i = 0; i < group_size; ++i)
            buckets[i] = static_cast<std::uint16_t>(hash(bytes + i) & mask);
        Rank* ranks = &ranks_[ranked_ % ring_size];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < group_size; ++i)
            ranks[i] = ++counters_[buckets[i]];
    }
}

// With fewer than four bytes left, the server takes the first for the bucket. At most one fourth byte puts an
// earlier occurrence of the three into that bucket.
std::size_t PglzBuckets::offset_of_tail() const {
    const std::size_t position = value_.size() - (key_size - 1);
    std::array<char, key_size> key{};
    value_.copy(key.data(), key_size - 1, position);
    key.back() = static_cast<char>(hash(key.data()) ^ widen(key.front()));
    if (((hash(key.data()) ^ widen(key.front())) & mask_) != 0)
        return 0;

    const std::size_t reach = std::min(position, max_offset);
    const std::size_t found = value_.substr(position - reach).rfind({key.data(), key.size()});
    return found == std::string_view::npos ? 0 : reach - found;
}

} // namespace parallel_copy
