// A fast encoder for pglz, the server's default compression format for large values.
#pragma once

#include "pure/pglz/buckets.hpp"
#include "pure/pglz/history.hpp"

#include <cstddef>
#include <cstdint>

namespace parallel_copy {

// Gives the very bytes that the server's default strategy gives. Nearly as small would not do: index tuples
// reuse a value's stored form, so a byte more can make a later UPDATE or REINDEX fail. Nor would a better
// search: the longer match can lead to the larger output.
class PglzEncoder {
public:
    // The writable bytes that compress() needs at `out`.
    static constexpr std::size_t output_capacity(std::size_t size) { return size - size / 4 + 32; }

    // Returns the compressed size, or -1 where the server gives up: for fewer than 32 bytes, when no more
    // than a quarter is saved, and when the first kilobyte of output has no match. Reads nothing outside
    // `source`.
    std::int32_t compress(const char* source, std::int32_t size, char* out);

private:
    PglzHistory history_;
    PglzBuckets buckets_;
};

} // namespace parallel_copy
