// Goes round the checks by which heap_prepare_insert() and nextval() refuse to run in a parallel operation.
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

// Lets the leader do anything at all while workers run, which must not depend on its transaction's state:
// they would miss its later command ids. Their errors wait until the action has ended, so that it cannot
// catch one. "workers" may be null.
void apart_from_workers(ParallelContext* workers, Action action);

// Within such an action, and in the subtransaction in which it began: goes back to the workers for a while.
void among_workers(ParallelContext* workers, Action action);

} // namespace parallel_copy
