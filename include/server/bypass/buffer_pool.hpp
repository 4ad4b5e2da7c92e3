// Looks into the pool of shared buffers without a lock or a pin. Both looks are hints, and change nothing.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "storage/buf_internals.h"
#include "storage/bufmgr.h"
}

namespace parallel_copy {

// Whether StrategyGetBuffer() would find a buffer that holds nothing. If another process takes the last one
// first, one page is evicted in the usual way.
inline bool pool_has_free_buffer() {
    return have_free_buffer();
}

// A worker is a new process, and its first write to each page of the cache is a fault. On a read, Linux maps
// the neighbouring pages too. So while buffers come in sequence, read a little ahead of them. That goes round
// PinBuffer(), but the byte is not used.
inline void map_ahead(Buffer buffer, Buffer previous) {
    constexpr Buffer distance = 8;
    int step = buffer - previous;
    Buffer ahead = step > 0 ? buffer + distance : buffer - distance; // The free list may run either way.
    if (std::abs(step) <= distance / 2 && ahead >= 1 && ahead <= NBuffers)
        (void)*static_cast<const volatile char*>(BufferGetBlock(ahead));
}

} // namespace parallel_copy
