// A fast encoder for pglz, the server's default compression format for large values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace parallel_copy {

// The server walks a hash chain for the longest match and records every byte in it. This encoder keeps one
// candidate a hash and skips the inside of long matches. Its output differs from the server's, but depends
// on nothing except the value, and the server decompresses it as its own.
class PglzEncoder {
public:
    // The writable bytes that compress() needs at `out`.
    static constexpr std::size_t output_capacity(std::size_t size) { return size - size / 4 + 32; }

    // Returns the compressed size, or -1 where the server's default strategy gives up too: for fewer than 32
    // bytes, when no more than a quarter is saved, and when the first kilobyte of output has no match.
    // Reads nothing outside `source`.
    std::int32_t compress(const char* source, std::int32_t size, char* out);

    static constexpr int hash_bits = 12;
    using Table = std::array<std::uint64_t, std::size_t{1} << hash_bits>;

private:
    std::uint32_t reserve_positions(std::uint32_t size);

    // Where each hash of four bytes was last seen. Positions run on from one value to the next, with a gap
    // that puts the old entries out of reach, so a call need not clear the table.
    Table table_{};
    std::uint32_t next_position_ = 0;
};

} // namespace parallel_copy
