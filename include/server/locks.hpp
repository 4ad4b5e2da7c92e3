// Locks that are not worth a wait.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "storage/lockdefs.h"
}

namespace parallel_copy {

// Waits for no open transaction. One that has ended gets a few seconds: it releases its locks one by one, and
// we may have been woken by the first.
bool try_to_lock(Oid relation, LOCKMODE mode);

} // namespace parallel_copy
