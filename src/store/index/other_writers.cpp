#include "store/index/other_writers.hpp"

extern "C" {
#include "storage/proc.h"
#include "storage/procarray.h"
}

namespace parallel_copy {
namespace {

// Calls "ask" with all locks of the server.
template <class Question>
bool ask_of_locks(Question ask) {
    MemoryContext memory = make_context("parallel_copy locks");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    const LockData* status = GetLockStatusData();
    bool answer = ask(std::span<const LockInstanceData>(status->locks, status->nelements));
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return answer;
}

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
    LOCKMASK conflicting = GetLockTagsMethodTable(&tag)->conflictTab[mode];
    return ask_of_locks([&](std::span<const LockInstanceData> locks) {
        bool is_held = false;
        for (const LockInstanceData& held : locks) {
            if (std::memcmp(&held.locktag, &tag, sizeof(tag)) != 0 || (held.holdMask & conflicting) == 0 ||
                held.pid == MyProcPid)
                continue;
            is_held = true;
            if (std::none_of(locks.begin(), locks.end(), [&](const LockInstanceData& lock) {
                    return lock.leaderPid == held.leaderPid && lock.waitLockMode != NoLock &&
                           lock.locktag.locktag_type != LOCKTAG_RELATION_EXTEND;
                }))
                return false;
        }
        return is_held;
    });
}

} // namespace parallel_copy
