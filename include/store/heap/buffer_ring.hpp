// The shared buffers that one process cycles through, so that a load does not displace the whole cache.
#pragma once

#include "model/load_plan.hpp"
#include "server/memory.hpp"

extern "C" {
#include "storage/bufmgr.h"
}

namespace parallel_copy {

class BufferRing {
public:
    BufferRing(const Route& route, std::size_t processes);

    // Reads a new page into the ring's next buffer, or into a free one, which keeps it.
    Buffer read(Relation heap, BlockNumber block, ReadBufferMode mode);

    // Reads a page that is probably cached. A plain read would mark it as popular, and the ring would then
    // take other buffers in its place.
    Buffer revisit(Relation heap, BlockNumber block) const {
        return ReadBufferExtended(heap, MAIN_FORKNUM, block, RBM_NORMAL, strategies_[0]);
    }

    // Writes out the pages whose buffers come next, so that nobody waits for that during a turn.
    void clean_ahead();

private:
    struct Page {
        Relation heap;
        BlockNumber block;
        Buffer buffer;
    };

    static constexpr BlockNumber uncached_stretch = 256;
    static_assert(RELSEG_SIZE % uncached_stretch == 0);

    bool may_take_free_buffer(Relation heap) const;
    static void uncache_behind(const Page& page);

    std::span<BufferAccessStrategy> strategies_;
    std::span<Page> pages_; // The latest, as many as the ring holds.
    std::size_t taken_ = 0;
    std::size_t cleaned_ = 0;
    std::size_t taken_at_cleaning_ = 0;
    std::size_t free_taken_ = 0;
    std::size_t most_free_ = 0;
    std::size_t uncache_after_ = SIZE_MAX;
    Buffer last_ = InvalidBuffer;
};

} // namespace parallel_copy
