// A worker's side of a load.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "storage/shm_toc.h"
}

namespace parallel_copy {

// It is in the preloaded library, and leads to run_worker().
inline constexpr const char* worker_entry_point = "parallel_copy_worker_main";

void run_worker(shm_toc* contents);

} // namespace parallel_copy
