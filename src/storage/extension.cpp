#include "storage/extension.hpp"

#include "storage/heap_file.hpp"

extern "C" {
#include "storage/lmgr.h"
#include "storage/smgr.h"
}

namespace parallel_copy {

BlockNumber extend_heap(Relation heap, BlockNumber count, BufferRing* buffers) {
    // This is the one heavyweight lock that conflicts between workers.
    LockRelationForExtension(heap, ExclusiveLock);
    BlockNumber first = smgrnblocks(RelationGetSmgr(heap), MAIN_FORKNUM);
    if (uint64{first} + count >= MaxBlockNumber)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("cannot extend relation %s beyond %u blocks", RelationGetRelationName(heap),
                       MaxBlockNumber));
    // Nobody else can use these blocks before the file has them. Should extending fail, the server tolerates
    // clean buffers of zeros beyond the end.
    for (BlockNumber block = first; buffers != nullptr && block < first + count; block++)
        UnlockReleaseBuffer(buffers->read(heap, block, RBM_ZERO_AND_LOCK));
    add_zero_blocks(heap, first, count);
    UnlockRelationForExtension(heap, ExclusiveLock);
    return first;
}

} // namespace parallel_copy
