// Goes round pgstat_count_heap_insert(), by which a worker would report its rows as committed when it exits.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

// Runs the action with the table's counters hidden. The server then takes it for a table that has none.
void without_statistics(Relation table, Action action);

} // namespace parallel_copy
