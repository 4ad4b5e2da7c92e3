// Hides the rows that a load with FREEZE has taken back or updated.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// An older snapshot sees a frozen row's insertion, but not its deletion. This makes ordinary rows of those
// that the current transaction both inserted and deleted, so that it sees neither.
void thaw_dead_rows(Relation table);

} // namespace parallel_copy
