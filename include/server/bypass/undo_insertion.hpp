// Goes round the rule of heap_abort_speculative() that only a speculative row can be taken back.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// Removes a row of the current transaction as INSERT ... ON CONFLICT removes one that lost a race. Others
// would wait for our transaction if they met the key of a row that it had merely deleted. The row must not be
// frozen or logically decoded, and cannot be read afterwards.
void undo_insertion(Relation table, ItemPointerData row);

} // namespace parallel_copy
