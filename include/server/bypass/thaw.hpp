// Hides the rows that a load with FREEZE has taken back or updated.
//
// It undoes what heap_prepare_insert() does for HEAP_INSERT_FROZEN, which the server never does. Such a row
// still has its xmin, and nobody else can reach the table before the commit.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// An older snapshot sees a frozen row's insertion, but not its deletion. This makes ordinary rows of those
// that the current transaction both inserted and deleted, so that it sees neither.
void thaw_dead_rows(Relation table);

} // namespace parallel_copy
