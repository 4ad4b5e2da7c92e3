// The locks of other transactions.
#pragma once

#include "server/memory.hpp"

extern "C" {
#include "storage/lock.h"
}

namespace parallel_copy {

// Calls "ask" with all locks of the server.
template <class Question>
auto ask_of_locks(Question ask) {
    MemoryContext memory = make_context("parallel_copy locks");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    const LockData* status = GetLockStatusData();
    const auto answer = ask(std::span<const LockInstanceData>(status->locks, status->nelements));
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return answer;
}

// Whether other processes hold the lock against "mode", and "test" is true of each. It gets all locks too.
template <class Test>
bool is_held_only_by(const LOCKTAG& tag, LOCKMODE mode, Test test) {
    const LOCKMASK conflicting = GetLockTagsMethodTable(&tag)->conflictTab[mode];
    return ask_of_locks([&](std::span<const LockInstanceData> locks) {
        bool is_held = false;
        for (const LockInstanceData& held : locks) {
            if (std::memcmp(&held.locktag, &tag, sizeof(tag)) != 0 || (held.holdMask & conflicting) == 0 ||
                held.pid == MyProcPid)
                continue;
            if (!test(held, locks))
                return false;
            is_held = true;
        }
        return is_held;
    });
}

// Waits for no open transaction. One that has ended gets a few seconds: it releases its locks one by one, and
// we may have been woken by the first.
bool try_to_lock(Oid relation, LOCKMODE mode);

} // namespace parallel_copy
