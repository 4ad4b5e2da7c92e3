// The places where a load goes round a rule of the server. Each says why that is safe.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

extern "C" {
#include "access/parallel.h"
}

namespace parallel_copy {

// Lets a worker call heap_insert() and heap_multi_insert(), which refuse only because a worker might need a
// new transaction or command id. Ours has both from the leader. The tuples must need no toasting: that would
// open relations and mark the command id as used. Interrupts are held, so the action must be short.
void with_heap_inserts_allowed(Action insert);

// Lets the leader call nextval() while workers run. It is refused in parallel mode because workers would not
// see the leader's cached values, and ours never use a sequence. "workers" may be null. Interrupts are held,
// so the action must not wait for a lock.
void outside_parallel_mode(ParallelContext* workers, Action action);

// Removes a row of the current transaction as INSERT ... ON CONFLICT removes one that lost a race. Others
// would wait for our transaction if they met the key of a row that it had merely deleted. The row must not be
// frozen or logically decoded, and cannot be read afterwards.
void undo_insertion(Relation table, ItemPointerData row);

// Whether an error is the fault of a row, and not of the server, the client or another transaction.
bool is_data_error(int sqlstate);

// Returns an error about the data instead of raising it, or null. Any other error is raised as usual.
//
// There is no subtransaction, so the failed call is not rolled back: its pins and memory stay.
// The caller may go on only to find out whether an earlier row was bad too, and the transaction must abort.
ErrorData* catch_data_error(Action action);

// Makes the subtransaction's parent known to logical decoding. A worker's WAL records cannot, as a worker
// takes the subtransaction for a top-level one.
void log_subtransaction_parent();

// Hands the finished WAL pages to the kernel with the WAL writer's function, which takes the same locks in
// any process. That still syncs at a segment's end, and on a process's first call. The settings that it is
// misled about only tune the writer, so a commit is as durable as before.
void write_wal_without_flushing();

} // namespace parallel_copy
