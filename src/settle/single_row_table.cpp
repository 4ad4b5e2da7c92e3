#include "settle/single_row_table.hpp"

#include "server/triggers.hpp"
#include "server/versions/update.hpp"
#include "settle/conflict_clause.hpp"
#include "settle/row_size.hpp"
#include "settle/updated_columns.hpp"

extern "C" {
#include "access/tableam.h"
#include "catalog/partition.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

bool enforces_constraint(const Trigger& trigger) {
    return trigger.tgfoid == F_UNIQUE_KEY_RECHECK || RI_FKey_trigger_type(trigger.tgfoid) != RI_TRIGGER_NONE;
}

bool has_generated_columns(Relation table) {
    TupleDesc columns = RelationGetDescr(table);
    for (int i = 0; i < columns->natts; i++) {
        if (TupleDescAttr(columns, i)->attgenerated)
            return true;
    }
    return false;
}

// The planner's locks are kept only where workers wrote.
void keep_locks(Oid partition, Oid target) {
    ListCell* cell = nullptr;
    foreach (cell, lcons_oid(partition, get_partition_ancestors(partition))) {
        if (lfirst_oid(cell) == target)
            break;
        LockRelationOid(lfirst_oid(cell), RowExclusiveLock);
    }
}

} // namespace

// Its own result relation, as the executor's has other indexes open, and columns generated for insertion.
SingleRowTable::SingleRowTable(const LoadPlan& plan, const Executor& executor, Relation table)
    : info(makeNode(ResultRelInfo)), vetter(executor.estate), executor_(executor) {
    EState* estate = executor.estate;
    bool is_partition = table != executor.relation();
    InitResultRelInfo(info, table, is_partition ? 0 : 1, is_partition ? executor.target : nullptr, 0);
    if (is_partition) {
        versions::prepare_root_to_leaf_map(info);
        // Or the first transition row would have it made in that row's memory.
        ExecGetChildToRootMap(info);
        keep_locks(RelationGetRelid(table), plan.relation);
    }
    if (plan.policy.on_conflict == OnConflict::update)
        CheckCmdReplicaIdentity(table, CMD_UPDATE);

    proposed = ExecInitExtraTupleSlot(estate, RelationGetDescr(table), &TTSOpsHeapTuple);
    existing = table_slot_create(table, &estate->es_tupleTable);
    updated = ExecInitExtraTupleSlot(estate, RelationGetDescr(table), &TTSOpsVirtual);
    ExecGetTriggerOldSlot(estate, info);
    ExecGetTriggerNewSlot(estate, info);

    attribute_of_target = match_columns(executor.relation(), table);

    const TupleConstr* constraints = RelationGetDescr(table)->constr;
    may_refuse_update_ =
        may_get_too_large_rows(table) ||
        (constraints != nullptr && (constraints->num_check > 0 || has_generated_columns(table)));
    list_indexes(plan);
    divide_triggers();
}

bool SingleRowTable::has_kept_column(const LoadPlan& plan, const IndexInfo& index) const {
    std::span<const AttrNumber> columns(index.ii_IndexAttrNumbers, index.ii_NumIndexAttrs);
    return std::any_of(columns.begin(), columns.end(), [&](AttrNumber column) {
        auto in_target = std::find(attribute_of_target.begin(), attribute_of_target.end(), column);
        auto attribute = static_cast<AttrNumber>(in_target - attribute_of_target.begin() + 1);
        return column == InvalidAttrNumber || !plan.input.always_reads(attribute) ||
               !plan.policy.lets_update_set(attribute);
    });
}

void SingleRowTable::list_indexes(const LoadPlan& plan) {
    ExecOpenIndices(info, true);
    for (int i = 0; i < info->ri_NumIndices; i++) {
        Relation index = info->ri_IndexRelationDescs[i];
        const IndexInfo& description = *info->ri_IndexRelationInfo[i];
        may_refuse_update_ |= description.ii_Expressions != NIL || description.ii_Predicate != NIL;
        // Old and new values may be too large together.
        may_refuse_update_ |= description.ii_NumIndexAttrs > 1 && has_variable_size(index) &&
                              has_kept_column(plan, description);
        if (plan.policy.rejects_rows && description.ii_ReadyForInserts)
            vetter.add_index(RelationGetRelid(index));
        if (!description.ii_ReadyForInserts ||
            (!description.ii_Unique && description.ii_ExclusionOps == nullptr))
            continue;
        if (is_arbiter(plan, RelationGetRelid(index)))
            arbiters = lappend_oid(arbiters, RelationGetRelid(index));
        if (index->rd_index->indimmediate)
            immediate_indexes = lappend_oid(immediate_indexes, RelationGetRelid(index));
        else
            has_deferrable_index_ = true;
    }
    // A chunk may have one index for several of its hypertable's that are alike.
    const std::size_t needed =
        std::min(plan.policy.arbiters.size(), plan.manager == Manager::none ? SIZE_MAX : 1);
    if (static_cast<std::size_t>(list_length(arbiters)) < needed)
        elog(ERROR, "\"%s\" lacks an index for the conflict key", RelationGetRelationName(relation()));
    may_refuse_update_ |= has_deferrable_index_ || list_length(immediate_indexes) > 1;
}

// Each kind is disabled in the other's copy.
void SingleRowTable::divide_triggers() {
    const ModifyTableState& statement = *executor_.modify;
    wants_events_ =
        statement.mt_transition_capture != nullptr || statement.mt_oc_transition_capture != nullptr;
    constraint_triggers_ = CopyTriggerDesc(info->ri_TrigDesc);
    for (std::size_t i = 0; i < triggers_in(constraint_triggers_).size(); i++) {
        Trigger& trigger = info->ri_TrigDesc->triggers[i];
        may_refuse_update_ |= enforces_constraint(trigger) ||
                              fires_for_each_row(trigger, TRIGGER_TYPE_BEFORE, TRIGGER_TYPE_UPDATE);
        if (!enforces_constraint(trigger)) {
            wants_events_ |= TRIGGER_FOR_ROW(trigger.tgtype) && TRIGGER_FOR_AFTER(trigger.tgtype);
            constraint_triggers_->triggers[i].tgenabled = TRIGGER_DISABLED;
            continue;
        }
        if (trigger.tgfoid == F_RI_FKEY_CHECK_INS && fires_for_each_row(trigger, TRIGGER_TYPE_AFTER))
            foreign_key_count_++;
        trigger.tgenabled = TRIGGER_DISABLED;
    }
}

bool SingleRowTable::is_referenced() const {
    return std::ranges::any_of(triggers_in(constraint_triggers_), [](const Trigger& trigger) {
        return RI_FKey_trigger_type(trigger.tgfoid) == RI_TRIGGER_PK;
    });
}

void SingleRowTable::close() {
    release_pins();
    vetter.close();
    ExecCloseIndices(info);
}

void SingleRowTable::queue(TupleTableSlot* row, const RowChange& change, List* rechecks, bool captures) {
    const ModifyTableState& statement = *executor_.modify;
    ItemPointerData old_row = change.old_row;
    if (ItemPointerIsValid(&old_row))
        ExecARUpdateTriggers(executor_.estate, info, nullptr, nullptr, &old_row, nullptr, row, rechecks,
                             captures ? statement.mt_oc_transition_capture : nullptr, false);
    else
        ExecARInsertTriggers(executor_.estate, info, row, rechecks,
                             captures ? statement.mt_transition_capture : nullptr);
    ExecClearTuple(info->ri_TrigOldSlot);
}

void SingleRowTable::check_constraints(TupleTableSlot* row, const RowChange& change, List* rechecks,
                                       List* needless_triggers) {
    bool is_update = ItemPointerIsValid(&change.old_row);
    bool all_are_needless =
        !is_update && rechecks == NIL && foreign_key_count_ == list_length(needless_triggers);
    if (constraint_triggers_ == nullptr || all_are_needless)
        return;

    // The copies are for this row, so that an error leaves nothing to put back.
    TriggerDesc wanted = *constraint_triggers_;
    Array<Trigger> triggers;
    triggers.append(triggers_in(constraint_triggers_));
    for (Trigger& trigger : triggers) {
        if (list_member_oid(needless_triggers, trigger.tgoid))
            trigger.tgenabled = TRIGGER_DISABLED;
    }
    wanted.triggers = triggers.data();

    AfterTriggerBeginQuery();
    TriggerDesc* others = std::exchange(info->ri_TrigDesc, &wanted);
    PG_TRY();
    queue(row, change, rechecks, false);
    PG_FINALLY();
    info->ri_TrigDesc = others;
    PG_END_TRY();
    AfterTriggerEndQuery(nullptr);
}

void SingleRowTable::queue_event(const RowChange& change) {
    TupleTableSlot* row = info->ri_TrigNewSlot;
    ItemPointerData address = change.row;
    if (!table_tuple_fetch_row_version(relation(), &address, SnapshotAny, row))
        elog(ERROR, "failed to fetch a loaded row of \"%s\"", RelationGetRelationName(relation()));
    queue(row, change, NIL, true);
    ExecClearTuple(row);
}

std::array<TupleTableSlot*, 3> SingleRowTable::buffer_slots() const {
    return {existing, info->ri_TrigOldSlot, info->ri_TrigNewSlot};
}

void SingleRowTable::release_pins() {
    for (TupleTableSlot* slot : buffer_slots())
        ExecClearTuple(slot);
    for (int i = 0; i < info->ri_NumIndices; i++)
        versions::end_index_insertions(info->ri_IndexRelationDescs[i], info->ri_IndexRelationInfo[i]);
}

void SingleRowTable::forget_pins() {
    for (TupleTableSlot* slot : buffer_slots()) {
        if (TTS_IS_BUFFERTUPLE(slot))
            reinterpret_cast<BufferHeapTupleTableSlot*>(slot)->buffer = InvalidBuffer;
        ExecClearTuple(slot);
    }
    for (int i = 0; i < info->ri_NumIndices; i++) {
        if (versions::keeps_state_between_insertions(info->ri_IndexRelationDescs[i]))
            info->ri_IndexRelationInfo[i]->ii_AmCache = nullptr;
    }
}

} // namespace parallel_copy
