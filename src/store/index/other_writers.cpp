#include "store/index/other_writers.hpp"

#include "server/locks.hpp"

extern "C" {
#include "storage/proc.h"
#include "storage/procarray.h"
}

namespace parallel_copy {
namespace {

// The list names no leader for a lock on the fast path. A prepared transaction has no process.
bool is_of_this_load(int pid) {
    const PGPROC* process = BackendPidGetProc(pid);
    return process == MyProc || (process != nullptr && MyProc->lockGroupLeader != nullptr &&
                                 process->lockGroupLeader == MyProc->lockGroupLeader);
}

} // namespace

bool has_other_writers(const LoadPlan& plan) {
    return ask_of_locks([&](std::span<const LockInstanceData> locks) {
        return std::any_of(locks.begin(), locks.end(), [&](const LockInstanceData& lock) {
            return lock.locktag.locktag_type == LOCKTAG_RELATION &&
                   lock.locktag.locktag_field1 == MyDatabaseId &&
                   (lock.holdMask & LOCKBIT_ON(RowExclusiveLock)) != 0 &&
                   plan.route.find_leaf(lock.locktag.locktag_field2) != nullptr && !is_of_this_load(lock.pid);
        });
    });
}

bool holders_are_stalled(const LOCKTAG& tag, LOCKMODE mode) {
    return is_held_only_by(tag, mode,
                           [](const LockInstanceData& held, std::span<const LockInstanceData> locks) {
                               return std::ranges::any_of(locks, [&](const LockInstanceData& lock) {
                                   return lock.leaderPid == held.leaderPid && lock.waitLockMode != NoLock &&
                                          lock.locktag.locktag_type != LOCKTAG_RELATION_EXTEND;
                               });
                           });
}

} // namespace parallel_copy
