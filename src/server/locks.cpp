#include "server/locks.hpp"

#include "server/versions/common.hpp"

extern "C" {
#include "access/xlog.h"
#include "storage/latch.h"
#include "storage/lmgr.h"
}

namespace parallel_copy {
namespace {

bool is_being_released(Oid relation, LOCKMODE mode) {
    // On a standby, one process without a virtual id holds the locks of the primary's open transactions.
    if (RecoveryInProgress())
        return false;
    LOCKTAG tag;
    SET_LOCKTAG_RELATION(tag, MyDatabaseId, relation);
    return is_held_only_by(
        tag, mode, [](const LockInstanceData& held, auto) { return versions::holder_has_ended(held); });
}

} // namespace

bool try_to_lock(Oid relation, LOCKMODE mode) {
    constexpr long nap_milliseconds = 2;
    // Before the release come other extensions' callbacks, which may wait for a server that is gone.
    constexpr int most_naps = 2500;
    if (ConditionalLockRelationOid(relation, mode))
        return true;
    // In the lock's queue we could end up behind a transaction that stays open.
    for (int naps = 0; naps < most_naps && is_being_released(relation, mode); naps++) {
        (void)WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, nap_milliseconds,
                        PG_WAIT_LOCK | LOCKTAG_RELATION);
        ResetLatch(MyLatch);
        CHECK_FOR_INTERRUPTS();
    }
    return ConditionalLockRelationOid(relation, mode);
}

} // namespace parallel_copy
