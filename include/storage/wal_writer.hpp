// Has the WAL writer flush while a load goes on, which shortens its waits for WAL buffers and for the commit.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "access/xlog.h"
}

namespace parallel_copy {

// Call after logging a batch.
inline void wake_wal_writer() {
    if (XactLastRecEnd != InvalidXLogRecPtr)
        XLogSetAsyncXactLSN(XactLastRecEnd);
}

} // namespace parallel_copy
