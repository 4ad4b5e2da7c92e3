// Goes round mq_putmessage(), which sends a worker's notices to the leader at once and in no order.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

// Hands the action's notices to "receive", whose memory is freed after each. It swaps one of the
// PqCommMethods, as pq_redirect_to_shm_mq() swaps all. Errors and other messages go their usual way. Calls
// must not be nested.
void divert_notices(ActionOn<const ErrorData&> receive, Action action);

} // namespace parallel_copy
