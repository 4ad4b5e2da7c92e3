// Builds the indexes that got no entries during the load.
#pragma once

#include "rows/executor.hpp"

namespace parallel_copy {

// Call outside parallel mode, and before anything can query the tables.
void rebuild_indexes(const LoadPlan& plan, const Executor& executor, List* written_tables);

} // namespace parallel_copy
