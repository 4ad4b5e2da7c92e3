#include "store/heap/wal_writer.hpp"

#include "server/bypass/internals.hpp"

extern "C" {
#include "access/xlog.h"
#include "storage/lwlock.h"
}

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

} // namespace

void keep_wal_moving() {
    if (XactLastRecEnd == InvalidXLogRecPtr)
        return;
    XLogSetAsyncXactLSN(XactLastRecEnd);
    if (wal_writer_is_behind() && !wal_is_being_written())
        write_wal_without_flushing();
}

} // namespace parallel_copy
