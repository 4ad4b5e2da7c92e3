#include "settle/row_update.hpp"

#include "server/versions/update.hpp"

extern "C" {
#include "access/sysattr.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "executor/nodeModifyTable.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

[[noreturn]] void raise_serialization_failure(bool deleted) {
    ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
            errmsg(deleted ? "could not serialize access due to concurrent delete"
                           : "could not serialize access due to concurrent update"));
    pg_unreachable();
}

void check_visible(Relation table, TupleTableSlot* row) {
    if (!IsolationUsesXactSnapshot() || table_tuple_satisfies_snapshot(table, row, GetActiveSnapshot()))
        return;
    bool null = false;
    if (!TransactionIdIsCurrentTransactionId(
            DatumGetTransactionId(slot_getsysattr(row, MinTransactionIdAttributeNumber, &null))))
        raise_serialization_failure(false);
}

TupleTableSlot* merge_rows(SingleRowTable& table, TupleTableSlot* proposed, const UpdateList& assignments) {
    TupleTableSlot* row = ExecClearTuple(table.updated);
    slot_getallattrs(table.existing);
    slot_getallattrs(proposed);
    int count = row->tts_tupleDescriptor->natts;
    for (int i = 0; i < count; i++) {
        row->tts_values[i] = table.existing->tts_values[i];
        row->tts_isnull[i] =
            table.existing->tts_isnull[i] || TupleDescAttr(row->tts_tupleDescriptor, i)->attisdropped;
    }
    for (std::size_t column = 0; column < assignments.is_set.size(); column++) {
        if (!assignments.is_set[column])
            continue;
        int i = assignments.attributes[column] - 1;
        row->tts_values[i] = proposed->tts_values[i];
        row->tts_isnull[i] = proposed->tts_isnull[i];
    }
    row->tts_tableOid = RelationGetRelid(table.relation());
    return ExecStoreVirtualTuple(row);
}

// Returns null if a trigger drops the update.
TupleTableSlot* run_before_triggers(SingleRowTable& table, EState* estate, TupleTableSlot* row) {
    if (!table.has_before_update_triggers())
        return row;
    row = ExecCopySlot(table.info->ri_TrigNewSlot, row);
    row->tts_tableOid = RelationGetRelid(table.relation());
    ItemPointerData old_row = table.existing->tts_tid;
    // A trigger's function keeps its state in the context of its first call.
    MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);
    bool goes_on = versions::run_before_update_triggers(estate, table.info, &old_row, row);
    MemoryContextSwitchTo(outer);
    return goes_on ? row : nullptr;
}

void check_row(SingleRowTable& table, const Executor& executor, TupleTableSlot* row) {
    const TupleConstr* constraints = RelationGetDescr(table.relation())->constr;
    if (constraints != nullptr && constraints->has_generated_stored)
        ExecComputeStoredGenerated(table.info, executor.estate, row, CMD_UPDATE);
    if (table.relation()->rd_rel->relispartition &&
        !ExecPartitionCheck(table.info, row, executor.estate, false))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("invalid ON UPDATE specification"),
                errdetail("The result tuple would appear in a different partition than the original tuple."));
    if (constraints != nullptr)
        ExecConstraints(table.info, row, executor.estate);
}

} // namespace

void fetch_conflicting_row(SingleRowTable& table, ItemPointerData existing) {
    if (!table_tuple_fetch_row_version(table.relation(), &existing, SnapshotAny, table.existing))
        elog(ERROR, "failed to fetch a conflicting row of \"%s\"", RelationGetRelationName(table.relation()));
}

void check_conflict_is_visible(SingleRowTable& table, ItemPointerData existing) {
    if (!IsolationUsesXactSnapshot())
        return;
    fetch_conflicting_row(table, existing);
    check_visible(table.relation(), table.existing);
    ExecClearTuple(table.existing);
}

bool lock_conflicting_row(SingleRowTable& table, EState* estate, ItemPointerData existing) {
    LockTupleMode mode = ExecUpdateLockMode(estate, table.info);
    auto lock = [&] {
        TM_FailureData failure{};
        estate->es_output_cid = GetCurrentCommandId(true);
        return table_tuple_lock(table.relation(), &existing, estate->es_snapshot, table.existing,
                                estate->es_output_cid, mode, LockWaitBlock, 0, &failure);
    };
    TM_Result result = lock();
    if (result == TM_Invisible) {
        // An earlier row of the load wrote it. Each row counts as a command of its own.
        CommandCounterIncrement();
        result = lock();
    }

    if (result == TM_Ok) {
        check_visible(table.relation(), table.existing);
        return true;
    }
    if (result != TM_Updated && result != TM_Deleted)
        elog(ERROR, "unexpected result %d of locking a conflicting row", static_cast<int>(result));
    if (IsolationUsesXactSnapshot())
        raise_serialization_failure(result == TM_Deleted);
    ExecClearTuple(table.existing);
    return false;
}

std::optional<RowChange> update_locked_row(SingleRowTable& table, const Executor& executor,
                                           TupleTableSlot* proposed, const UpdateList& assignments,
                                           const HotRows& hot_rows) {
    EState* estate = executor.estate;
    ItemPointerData old_row = table.existing->tts_tid;
    TupleTableSlot* row = run_before_triggers(table, estate, merge_rows(table, proposed, assignments));
    if (row == nullptr)
        return std::nullopt;
    check_row(table, executor, row);

    std::optional<versions::NewEntries> entries =
        versions::update_row(table.relation(), estate, &old_row, row);
    // We hold the lock, so only our own trigger can have changed the row.
    if (!entries)
        ereport(
            ERROR, errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
            errmsg(
                "tuple to be updated was already modified by an operation triggered by the current command"));
    List* rechecks = entries == versions::NewEntries::all && is_own_update(table.existing)
                         ? index_new_version(table, estate, row, &hot_rows)
                         : versions::index_updated_row(table.info, estate, row, *entries);
    RowChange change{row->tts_tid, old_row};
    table.check_constraints(row, change, rechecks, NIL);
    return change;
}

std::optional<RowChange> update_found_row(SingleRowTable& table, const Executor& executor,
                                          const LeaderRow& found, const UpdateList& assignments,
                                          VersionEntries& entries) {
    EState* estate = executor.estate;
    ItemPointerData old_row = found.existing;
    fetch_conflicting_row(table, old_row);
    // The loaded row has passed its checks in the worker.
    TupleTableSlot* row = table.proposed;
    if (found.likeness != Likeness::replaces) {
        row = merge_rows(table, table.proposed, assignments);
        check_row(table, executor, row);
    }

    estate->es_output_cid = GetCurrentCommandId(true);
    std::optional<versions::NewEntries> needed =
        versions::update_row(table.relation(), estate, &old_row, row);
    if (!needed) {
        // This fails too, with the error that the isolation level may call for.
        lock_conflicting_row(table, estate, found.existing);
        return std::nullopt;
    }
    List* rechecks = needed == versions::NewEntries::all
                         ? entries.add(found.leaf, table, estate, row)
                         : versions::index_updated_row(table.info, estate, row, *needed);
    RowChange change{row->tts_tid, found.existing};
    table.check_constraints(row, change, rechecks, NIL);
    return change;
}

} // namespace parallel_copy
