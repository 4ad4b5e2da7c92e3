// The shared buffers that one process cycles through, so that a load does not displace the whole cache.
#pragma once

#include "server/memory.hpp"

extern "C" {
#include "storage/bufmgr.h"
}

namespace parallel_copy {

class BufferRing {
public:
    explicit BufferRing(std::size_t processes);

    // The strategy for the next new page.
    BufferAccessStrategy next() { return strategies_[pages_++ % strategies_.size()]; }

    // Tells the ring which buffer the strategy gave.
    void note_taken(Buffer buffer);

private:
    std::span<BufferAccessStrategy> strategies_;
    std::size_t pages_ = 0;
    Buffer last_ = InvalidBuffer;
};

} // namespace parallel_copy
