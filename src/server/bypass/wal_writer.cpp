#include "server/bypass/wal_writer.hpp"

#include "server/postgres.hpp"

extern "C" {
#include "access/xlog.h"
#include "postmaster/walwriter.h"
#include "storage/lwlock.h"
}

#include <climits>

namespace parallel_copy {
namespace {

// On a busy machine the WAL writer gets too little of the CPU. Once the WAL buffers are full, every process
// that logs writes a single page for each one that it needs, and all of them wait while a segment is synced.
bool wal_writer_is_behind() {
    uint64 tolerated_bytes = static_cast<uint64>(XLOGbuffers) * XLOG_BLCKSZ / 16;
    return XactLastRecEnd > GetXLogWriteRecPtr() + tolerated_bytes;
}

bool wal_is_being_written() {
    if (!LWLockConditionalAcquire(WALWriteLock, LW_EXCLUSIVE))
        return true;
    LWLockRelease(WALWriteLock);
    return false;
}

// Hands the finished WAL pages to the kernel with the WAL writer's function, which takes the same locks in
// any process. That still syncs at a segment's end, and on a process's first call. The settings that it is
// misled about only tune the writer, so a commit is as durable as before.
void write_wal_without_flushing() {
    // Nothing can skip the restoring: the call handles no interrupt, and a failure to write is a PANIC.
    int flush_after = std::exchange(WalWriterFlushAfter, INT_MAX);
    int delay = std::exchange(WalWriterDelay, INT_MAX);
    XLogBackgroundFlush();
    WalWriterFlushAfter = flush_after;
    WalWriterDelay = delay;
}

} // namespace

void keep_wal_moving() {
    if (XactLastRecEnd == InvalidXLogRecPtr)
        return;
    XLogSetAsyncXactLSN(XactLastRecEnd);
    if (wal_writer_is_behind() && !wal_is_being_written())
        write_wal_without_flushing();
}

} // namespace parallel_copy
