// Goes round the hook that ExecCheckPermissions() calls, by which an auditing extension learns of a
// statement.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

// Only for a check of rights that the hook has been shown already, or that names no table. So it neither
// misses an access nor records one twice. The server's own check still runs.
void without_permission_hook(Action action);

} // namespace parallel_copy
