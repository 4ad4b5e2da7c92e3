// Stands in for XLogRecordAssemble(), which names the top transaction in a subtransaction's first record.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// Makes the subtransaction's parent known to logical decoding. A worker's WAL records cannot, as a worker
// takes the subtransaction for a top-level one. The record that carries the name is one that redo ignores.
void log_subtransaction_parent();

} // namespace parallel_copy
