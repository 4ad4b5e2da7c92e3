#include "rows/row_router.hpp"

#include "server/triggers.hpp"
#include "server/versions.hpp"

extern "C" {
#include "access/tupconvert.h"
#include "executor/nodeModifyTable.h"
}

namespace parallel_copy {

RowRouter::RowRouter(const LoadPlan& plan, const Executor& executor)
    : executor_(executor),
      slot_(ExecInitExtraTupleSlot(executor.estate, RelationGetDescr(executor.relation()), &TTSOpsVirtual)),
      where_(ExecInitQual(executor.where, &executor.modify->ps)) {
    TupleDesc columns = RelationGetDescr(executor.relation());
    const TupleConstr* constraints = columns->constr;
    bool is_screened = plan.settles_rows() && !plan.leaves.empty() &&
                       (!plan.indexes.empty() || plan.leaves[0].stored_by_leader);
    always_needed_ =
        plan.row_by_row || is_screened || where_ != nullptr || executor.routing != nullptr ||
        executor.relation()->rd_rel->relispartition ||
        has_before_row_triggers(executor.target->ri_TrigDesc) ||
        (constraints != nullptr && (constraints->num_check > 0 || constraints->has_generated_stored));
    for (int i = 0; i < columns->natts; i++) {
        if (TupleDescAttr(columns, i)->attnotnull)
            required_.push(i);
    }
}

bool RowRouter::passes_where() const {
    ExecStoreVirtualTuple(slot_);
    slot_->tts_tableOid = RelationGetRelid(executor_.relation());
    if (where_ == nullptr)
        return true;
    ExprContext* context = GetPerTupleExprContext(executor_.estate);
    context->ecxt_scantuple = slot_;
    return ExecQual(where_, context);
}

ResultRelInfo* RowRouter::find_table() const {
    ResultRelInfo* table = executor_.target;
    if (executor_.routing != nullptr)
        table = ExecFindPartition(executor_.modify, table, executor_.routing, slot_, executor_.estate);
    if (table->ri_TrigDesc != nullptr)
        ExecGetTriggerNewSlot(executor_.estate, table);
    return table;
}

bool RowRouter::prepare(RoutedRow& row) const {
    EState* estate = executor_.estate;
    Relation table = row.table->ri_RelationDesc;
    bool routed = row.table != executor_.target;

    row.slot = slot_;
    if (TupleConversionMap* map = routed ? versions::root_to_leaf_map(row.table, estate) : nullptr)
        row.slot = execute_attr_map_slot(map->attrMap, slot_, row.table->ri_PartitionTupleSlot);
    // A trigger gets a tuple, and only a slot that holds one frees it afterwards.
    bool triggered = has_before_row_triggers(row.table->ri_TrigDesc);
    if (triggered || has_instead_triggers(row.table->ri_TrigDesc))
        row.slot = ExecCopySlot(row.table->ri_TrigNewSlot, row.slot);
    row.slot->tts_tableOid = RelationGetRelid(table);
    if (triggered) {
        // A trigger's function keeps its state in the context of its first call.
        MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);
        bool goes_on = ExecBRInsertTriggers(estate, row.table, row.slot);
        MemoryContextSwitchTo(outer);
        if (!goes_on)
            return false;
    }

    if (const TupleConstr* constraints = RelationGetDescr(table)->constr) {
        if (constraints->has_generated_stored)
            ExecComputeStoredGenerated(row.table, estate, row.slot, CMD_INSERT);
        if (row.table->ri_FdwRoutine == nullptr)
            ExecConstraints(row.table, row.slot, estate);
    }
    // Routing has proved the partition constraint, unless a trigger changed the row since.
    if (table->rd_rel->relispartition && (!routed || triggered))
        ExecPartitionCheck(row.table, row.slot, estate, true);

    slot_getallattrs(row.slot);
    return true;
}

} // namespace parallel_copy
