// Builds the indexes that got no entries during the load.
#pragma once

#include "rows/executor.hpp"

namespace parallel_copy {

// Call outside parallel mode, and before anything can query the tables.
void rebuild_indexes(const LoadPlan& plan, const Executor& executor, List* written_tables);

// Likewise for one that prefers it. Returns false, and has changed nothing, if the index must be filled after
// all: the locks are not to be had, which a notice says, or the build failed. Filling names the row at fault.
// If the load may wait for another transaction later, that could be waiting for a lock that a build took.
bool try_to_build_index(Oid index, Oid table, const Executor& executor, bool may_wait_later);

} // namespace parallel_copy
