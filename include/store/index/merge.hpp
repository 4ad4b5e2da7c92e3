// Merges the sorted runs of a round into their B-trees.
#pragma once

#include "exchange/exchange.hpp"

#include <optional>

namespace parallel_copy {

// Takes one index, or range of its keys, after another until none is left. Several processes may do so at
// once.
//
// With "failed_line", only unique indexes get entries, and only for earlier rows: all that still matters is
// whether one of those is a duplicate.
void merge_runs(const Exchange& exchange, Outbox& leader, std::optional<uint64> failed_line);

} // namespace parallel_copy
