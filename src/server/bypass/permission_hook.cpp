#include "server/bypass/permission_hook.hpp"

namespace parallel_copy {

void without_permission_hook(Action action) {
    ExecutorCheckPerms_hook_type hook = std::exchange(ExecutorCheckPerms_hook, nullptr);
    PG_TRY();
    action();
    PG_FINALLY();
    ExecutorCheckPerms_hook = hook;
    PG_END_TRY();
}

} // namespace parallel_copy
