// Keeps the WAL moving while a load goes on, which shortens its waits for WAL buffers and for the commit.
// It calls XLogBackgroundFlush(), which the server leaves to its WAL writer.
#pragma once

namespace parallel_copy {

// Wakes the WAL writer, and stands in for it if it has fallen behind. Call after logging a batch, with no
// buffer locked.
void keep_wal_moving();

} // namespace parallel_copy
