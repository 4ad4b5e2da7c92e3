// What a worker finds in its parallel context.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "executor/instrument.h"
#include "storage/dsm.h"
#include "storage/shm_toc.h"
}

namespace parallel_copy {

enum WorkerKey : uint64 {
    key_exchange_handle = 1, // The exchange has a segment of its own, since it outlives each launch.
    key_statement_text,
    key_usage,
    key_library_stamp, // Other builds look for it under this number.
    key_placeholders,
};

struct WorkerUsage {
    BufferUsage buffers;
    WalUsage wal;
};

// It is in the preloaded library, and leads to run_worker().
inline constexpr const char* worker_entry_point = "parallel_copy_worker_main";

void run_worker(shm_toc* contents);

} // namespace parallel_copy
