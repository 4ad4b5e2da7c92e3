// Merges the sorted runs of a round into their B-trees.
#pragma once

#include "exchange/messages.hpp"
#include "model/load_plan.hpp"
#include "store/index/shared_keys.hpp"

#include <optional>

namespace parallel_copy {

// Takes one index, or range of its keys, after another until none is left. Several processes may do so at
// once.
//
// With "failed_line", only unique indexes get entries, and only for earlier rows: all that still matters is
// whether one of those is a duplicate.
void merge_runs(const LoadPlan& plan, const SharedKeys& shared, Outbox& leader,
                std::optional<uint64> failed_line);

} // namespace parallel_copy
