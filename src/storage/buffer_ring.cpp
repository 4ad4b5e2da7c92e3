#include "storage/buffer_ring.hpp"

#include "server/versions.hpp"

namespace parallel_copy {

// With the server's ring of 16 MB, a worker comes back to a buffer before its WAL is flushed, and waits. So
// the processes together take the eighth of the cache that the server allows any one ring, each up to the
// size beyond which nothing more is gained. Several rings used in turn make one large one in every version.
BufferRing::BufferRing(std::size_t processes) {
    constexpr std::size_t server_ring_pages = std::size_t{16} * 1024 * 1024 / BLCKSZ;
    constexpr std::size_t max_rings = 16;
    std::size_t pages = NBuffers / 8 / std::max<std::size_t>(processes, 1);
    strategies_ =
        make_span<BufferAccessStrategy>(std::clamp<std::size_t>(pages / server_ring_pages, 1, max_rings));
    for (BufferAccessStrategy& strategy : strategies_)
        strategy = GetAccessStrategy(BAS_BULKWRITE);
    pages_ = make_span<Page>(strategies_.size() * std::min<std::size_t>(server_ring_pages, NBuffers / 8));
}

Buffer BufferRing::read(Relation heap, BlockNumber block, ReadBufferMode mode) {
    Buffer buffer =
        ReadBufferExtended(heap, MAIN_FORKNUM, block, mode, strategies_[taken_ % strategies_.size()]);
    pages_[taken_++ % pages_.size()] = {heap, block, buffer};
    map_ahead(buffer);
    return buffer;
}

void BufferRing::clean_ahead() {
    std::size_t expected =
        std::min(2 * (taken_ - std::exchange(taken_at_cleaning_, taken_)), pages_.size() / 2);
    if (taken_ > pages_.size())
        cleaned_ = std::max(cleaned_, taken_ - pages_.size());

    for (; cleaned_ + pages_.size() < taken_ + expected; cleaned_++) {
        CHECK_FOR_INTERRUPTS();
        const Page& page = pages_[cleaned_ % pages_.size()];
        if (!ReadRecentBuffer(versions::file_of(page.heap), MAIN_FORKNUM, page.block, page.buffer))
            continue;
        LockBuffer(page.buffer, BUFFER_LOCK_SHARE);
        FlushOneBuffer(page.buffer);
        UnlockReleaseBuffer(page.buffer);
    }
}

// A worker is a new process, and its first write to each page of the cache is a fault. On a read, Linux maps
// the neighbouring pages too. So while buffers come in sequence, read a little ahead of them.
void BufferRing::map_ahead(Buffer buffer) {
    constexpr Buffer distance = 8;
    int step = buffer - std::exchange(last_, buffer);
    Buffer ahead = step > 0 ? buffer + distance : buffer - distance; // The free list may run either way.
    if (std::abs(step) <= distance / 2 && ahead >= 1 && ahead <= NBuffers)
        (void)*static_cast<const volatile char*>(BufferGetBlock(ahead));
}

} // namespace parallel_copy
