#include "server/bypass/new_blocks.hpp"

#include "server/bypass/heap_file.hpp"

extern "C" {
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "storage/smgr.h"
}

namespace parallel_copy {

BlockNumber extend(Relation relation, BlockNumber count, ActionOn<BlockRange> cache) {
    // This is the one heavyweight lock that conflicts between workers.
    LockRelationForExtension(relation, ExclusiveLock);
    BlockNumber first = smgrnblocks(RelationGetSmgr(relation), MAIN_FORKNUM);
    if (uint64{first} + count >= MaxBlockNumber)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("cannot extend relation %s beyond %u blocks", RelationGetRelationName(relation),
                       MaxBlockNumber));
    // Nobody else can use these blocks before the file has them. Should extending fail, the server tolerates
    // clean buffers of zeros beyond the end.
    cache({first, count});
    add_zero_blocks(relation, first, count);
    UnlockRelationForExtension(relation, ExclusiveLock);
    return first;
}

BlockRange extend_cached(Relation relation, BlockNumber most) {
    most = std::min(most, max_cached_extension);
#if PG_VERSION_NUM >= 160000
    // This finds the buffers, and writes out what they held, before it takes the lock.
    std::array<Buffer, max_cached_extension> buffers{};
    BlockRange added{};
    added.first =
        ExtendBufferedRelBy({.rel = relation}, MAIN_FORKNUM, nullptr, 0, most, buffers.data(), &added.count);
    for (Buffer buffer : std::span(buffers).first(added.count))
        ReleaseBuffer(buffer);
    return added;
#else
    auto cache = [&](BlockRange added) {
        for (BlockNumber block = added.first; block < added.first + added.count; block++)
            UnlockReleaseBuffer(
                ReadBufferExtended(relation, MAIN_FORKNUM, block, RBM_ZERO_AND_LOCK, nullptr));
    };
    return {extend(relation, most, cache), most};
#endif
}

} // namespace parallel_copy
