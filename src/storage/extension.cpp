#include "storage/extension.hpp"

#include <fcntl.h>

extern "C" {
#include "storage/fd.h"
#include "storage/lmgr.h"
#include "storage/smgr.h"
}

namespace parallel_copy {
namespace {

#if PG_VERSION_NUM >= 160000

void add_zero_blocks(Relation heap, BlockNumber first, BlockNumber count) {
    smgrzeroextend(RelationGetSmgr(heap), MAIN_FORKNUM, first, static_cast<int>(count), false);
}

#else

// Allocates blocks within a segment file that exists. A failure is left for an ordinary write to report.
bool allocate_blocks([[maybe_unused]] Relation heap, [[maybe_unused]] BlockNumber first,
                     [[maybe_unused]] BlockNumber count) {
    bool done = false;
#ifdef __linux__
    char* base = relpath(RelationGetSmgr(heap)->smgr_rnode, MAIN_FORKNUM);
    BlockNumber segment = first / RELSEG_SIZE;
    char* path = segment == 0 ? pstrdup(base) : psprintf("%s.%u", base, segment);
    int file = OpenTransientFile(path, O_WRONLY | PG_BINARY);
    if (file >= 0) {
        done = fallocate(file, 0, off_t{first % RELSEG_SIZE} * BLCKSZ, off_t{count} * BLCKSZ) == 0;
        CloseTransientFile(file);
    }
    pfree(path);
    pfree(base);
#endif
    return done;
}

// The storage manager of 15 extends by one block at a time. It writes the first block of each segment, which
// creates the file, and the last block, which schedules the fsync.
void add_zero_blocks(Relation heap, BlockNumber first, BlockNumber count) {
    constexpr BlockNumber worth_allocating = 8;
    PGAlignedBlock zeros{};
    BlockNumber end = first + count;
    for (BlockNumber block = first; block < end; block++) {
        BlockNumber in_segment = std::min(end - block, RELSEG_SIZE - block % RELSEG_SIZE);
        if (block % RELSEG_SIZE != 0 && in_segment > worth_allocating &&
            allocate_blocks(heap, block, in_segment - 1))
            block += in_segment - 1;
        smgrextend(RelationGetSmgr(heap), MAIN_FORKNUM, block, zeros.data, false);
    }
}

#endif

} // namespace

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
