// Recovers from any error in the leader, outside parallel mode.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

// Returns the action's error, in the current memory context, or null. The subtransaction is rolled back after
// an error, and also if "undo" is set by then.
ErrorData* try_in_subtransaction(Action action, const bool* undo = nullptr);

} // namespace parallel_copy
