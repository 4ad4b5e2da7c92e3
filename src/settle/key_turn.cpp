#include "settle/key_turn.hpp"

#include "store/index/other_writers.hpp"

extern "C" {
#include "catalog/partition.h"
#include "storage/latch.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"
}

namespace parallel_copy {
namespace {

TransactionId find_rival(const LoadPlan& plan, const SharedKeys& shared, LeaderPass& pass, uint64 end_line) {
    if (!has_other_writers(plan))
        return InvalidTransactionId;
    MemoryContext memory = make_context("parallel_copy rivals");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    RivalSearch search(plan, shared, end_line);
    if (plan.route.has_index(IndexStrategy::sorted))
        search.check_runs();
    pass.show_leader_rows(search);
    search.close();
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return search.rival();
}

} // namespace

KeyTurn::KeyTurn(const LoadPlan& plan, const SharedKeys& shared, LeaderPass& pass, uint64 end_line)
    : target_(plan.relation) {
    const bool passes_rows =
        plan.policy.skips_unchanged && std::ranges::any_of(plan.route.leaves, [](const LeafPlan& leaf) {
            return OidIsValid(leaf.probed_index);
        });
    if (!passes_rows &&
        std::none_of(plan.route.indexes.begin(), plan.route.indexes.end(), [&](const IndexPlan& index) {
            return plan.settles_duplicates_in(index) && index.strategy == IndexStrategy::sorted;
        }))
        return;

    // A pass locks rows in the order of the input. Last rounds can do so side by side, as no keys follow.
    // But one that has passed unchanged rows would come back for those that the other has changed.
    list_locks(Phase::pass, passes_rows || !shared.is_last_round());
    list_locks(Phase::merge, true);

    // The keys of a busy table may never be free all at once.
    constexpr int most_waits = 64;
    acquire();
    for (int waits = 0; waits < most_waits; waits++) {
        TransactionId rival = find_rival(plan, shared, pass, end_line);
        if (!TransactionIdIsValid(rival))
            break;
        release_all();
        XactLockTableWait(rival, nullptr, nullptr, XLTW_None);
        acquire();
    }
}

// The weaker locks on ancestors keep out a load into one of those, but none into another partition. The
// server does not lock relations with this kind of tag.
void KeyTurn::list_locks(Phase phase, bool exclusive) {
    auto add = [&](Oid table, LOCKMODE mode) {
        Lock& lock = locks_.push({phase, {}, mode, false});
        SET_LOCKTAG_OBJECT(lock.tag, MyDatabaseId, RelationRelationId, table, static_cast<uint16>(phase));
    };
    add(target_, exclusive ? ExclusiveLock : ShareLock);
    ListCell* cell = nullptr;
    foreach (cell, get_rel_relispartition(target_) ? get_partition_ancestors(target_) : NIL)
        add(lfirst_oid(cell), exclusive ? RowExclusiveLock : RowShareLock);
}

// A load may have to wait in its turn after all, for a writer that takes no turns. That could be our own
// transaction, so we do not queue behind it, and go on without the turn. So we do after lock_timeout, which
// is no reason to fail yet: the holder may have none of our keys.
void KeyTurn::acquire() {
    constexpr long nap_milliseconds = 5;
    constexpr uint64 naps_between_looks = 40;
    TimestampTz start = GetCurrentTimestamp();
    for (uint64 naps = 1; const Lock* refused = try_to_acquire(); naps++) {
        if (LockTimeout > 0 && TimestampDifferenceExceeds(start, GetCurrentTimestamp(), LockTimeout))
            return;
        if (naps % naps_between_looks == 0 && holders_are_stalled(refused->tag, refused->mode))
            return;
        (void)WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, nap_milliseconds,
                        PG_WAIT_LOCK | LOCKTAG_OBJECT);
        ResetLatch(MyLatch);
        CHECK_FOR_INTERRUPTS();
    }
}

// Takes all locks, or none and returns the one that was refused.
const KeyTurn::Lock* KeyTurn::try_to_acquire() {
    for (Lock& lock : locks_) {
        lock.is_held = LockAcquire(&lock.tag, lock.mode, false, true) != LOCKACQUIRE_NOT_AVAIL;
        if (!lock.is_held) {
            release_all();
            return &lock;
        }
    }
    return nullptr;
}

void KeyTurn::release(Phase phase) {
    for (Lock& lock : locks_) {
        if (lock.phase == phase && std::exchange(lock.is_held, false))
            LockRelease(&lock.tag, lock.mode, false);
    }
}

void KeyTurn::release_all() {
    release(Phase::merge);
    release(Phase::pass);
}

} // namespace parallel_copy
