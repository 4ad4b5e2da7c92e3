// What the server's lock table tells of other transactions. Each call copies all of it.
#pragma once

#include "model/load_plan.hpp"

extern "C" {
#include "storage/lock.h"
}

namespace parallel_copy {

// Whether another transaction may have written to a table of the load.
bool has_other_writers(const LoadPlan& plan);

// Whether some hold the lock in a mode that keeps us out, and each of them waits for another transaction.
bool holders_are_stalled(const LOCKTAG& tag, LOCKMODE mode);

} // namespace parallel_copy
