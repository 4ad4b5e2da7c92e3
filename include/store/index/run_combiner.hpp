// Merges runs into longer ones, where there are more than one merge can buffer.
#pragma once

#include "store/index/runs.hpp"

namespace parallel_copy {

// Leaves at most most_runs_in_a_merge() runs that hold the same keys. The new ones have no marks, and go to
// the last of "files", which is for this process alone.
void combine_runs(const SharedKeys& shared, Array<Run>& runs, std::span<SharedFile> files,
                  const KeyOrder& order);

} // namespace parallel_copy
