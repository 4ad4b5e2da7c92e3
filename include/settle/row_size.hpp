// Foresees whether rows may be refused for their size, even with all that can go to the TOAST table there.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

bool may_be_too_large(Relation table, TupleTableSlot* row);

// By its column types alone.
bool may_get_too_large_rows(Relation table);

} // namespace parallel_copy
