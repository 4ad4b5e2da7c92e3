// A worker's side of a load.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "storage/dsm.h"
#include "storage/shm_toc.h"
}

namespace parallel_copy {

inline constexpr const char* worker_entry_point = "parallel_copy_worker_main";

} // namespace parallel_copy

PARALLEL_COPY_EXPORT void parallel_copy_worker_main(dsm_segment* segment, shm_toc* contents);
