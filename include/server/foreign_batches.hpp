// How many rows postgres_fdw can take at once.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// The size for a foreign table of postgres_fdw whose batch_size nobody has set. None for any other, and where
// postgres_fdw would refuse batches.
std::optional<int> unset_batch_size(Relation foreign_table);

} // namespace parallel_copy
