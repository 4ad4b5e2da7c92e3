#include "store/heap/buffer_ring.hpp"

#include "model/settings.hpp"
#include "server/bypass/buffer_pool.hpp"
#include "server/bypass/write_back.hpp"
#include "server/relations.hpp"

extern "C" {
#include "access/xlog.h"
}

namespace parallel_copy {
namespace {

// With the ring, this leaves an eighth of the cache for other sessions, and a quarter for any indexes.
// A checkpoint writes pages at a higher cost than we do, so nothing is gained by keeping more than is likely
// to outlast the load.
std::size_t most_free_buffers(const Route& route) {
    constexpr std::size_t pages_in_megabyte = 1024 * 1024 / BLCKSZ;
    std::size_t quarters = route.indexes.empty() ? 3 : 2;
    return std::min<std::size_t>(quarters * NBuffers / 4, max_wal_size_mb * pages_in_megabyte / 8);
}

} // namespace

// With the server's ring of 16 MB, a worker comes back to a buffer before its WAL is flushed, and waits. So
// the processes together take the eighth of the cache that the server allows any one ring, each up to the
// size beyond which nothing more is gained. Several rings used in turn make one large one in every version.
BufferRing::BufferRing(const Route& route, std::size_t processes) {
    constexpr std::size_t server_ring_pages = std::size_t{16} * 1024 * 1024 / BLCKSZ;
    constexpr std::size_t max_rings = 16;
    std::size_t sharers = std::max<std::size_t>(processes, 1);
    std::size_t pages = NBuffers / 8 / sharers;
    strategies_ =
        make_span<BufferAccessStrategy>(std::clamp<std::size_t>(pages / server_ring_pages, 1, max_rings));
    for (BufferAccessStrategy& strategy : strategies_)
        strategy = GetAccessStrategy(BAS_BULKWRITE);
    pages_ = make_span<Page>(strategies_.size() * std::min<std::size_t>(server_ring_pages, NBuffers / 8));
    most_free_ = most_free_buffers(route) / sharers;
    if (!route.reads_rows_back() && settings->cache_limit >= 0)
        uncache_after_ = settings->cache_limit / sharers;
}

Buffer BufferRing::read(Relation heap, BlockNumber block, ReadBufferMode mode) {
    if (RelationUsesLocalBuffers(heap))
        return ReadBufferExtended(heap, MAIN_FORKNUM, block, mode, nullptr);
    bool takes_free = may_take_free_buffer(heap);
    Buffer buffer = ReadBufferExtended(heap, MAIN_FORKNUM, block, mode,
                                       takes_free ? nullptr : strategies_[taken_ % strategies_.size()]);
    if (takes_free)
        free_taken_++;
    else
        pages_[taken_++ % pages_.size()] = {heap, block, buffer};
    map_ahead(buffer, std::exchange(last_, buffer));
    return buffer;
}

// A buffer that holds nothing displaces nothing, and spares the load a write. The ring is filled first, or it
// might find none left and evict the load's own pages one by one. What a table that skips the WAL leaves in
// the cache, the leader alone would write at the commit.
bool BufferRing::may_take_free_buffer(Relation heap) const {
    return taken_ >= pages_.size() && free_taken_ < most_free_ && !skips_wal(heap) && pool_has_free_buffer();
}

void BufferRing::clean_ahead() {
    std::size_t expected =
        std::min(2 * (taken_ - std::exchange(taken_at_cleaning_, taken_)), pages_.size() / 2);
    if (taken_ > pages_.size())
        cleaned_ = std::max(cleaned_, taken_ - pages_.size());

    WriteBack writes;
    for (; cleaned_ + pages_.size() < taken_ + expected; cleaned_++) {
        const Page& page = pages_[cleaned_ % pages_.size()];
        if (page.block % uncached_stretch == 0 && taken_ + free_taken_ >= uncache_after_) {
            writes.finish();
            uncache_behind(page);
        }
        writes.add(page.heap, page.block, page.buffer);
    }
    writes.finish();
}

// Left alone, the kernel fills its cache with the table, and then writes it in bursts that hold up the WAL.
// One request for a stretch starts writing it, and a later one drops what is clean by then. When that is
// depends on the disk, and on how far other workers' rings lag, so the requests come at growing distances.
void BufferRing::uncache_behind(const Page& page) {
    for (BlockNumber stretches : {2, 8, 32, 128, 512}) {
        BlockNumber distance = stretches * uncached_stretch;
        if (page.block >= distance)
            uncache_blocks(page.heap, page.block - distance, uncached_stretch);
    }
}

} // namespace parallel_copy
