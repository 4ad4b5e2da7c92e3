#include "rows/executor.hpp"

#include "server/versions/common.hpp"

extern "C" {
#include "access/parallel.h"
#include "access/table.h"
#include "foreign/fdwapi.h"
}

namespace parallel_copy {

Executor::Executor(const LoadPlan& plan)
    : estate(CreateExecutorState()), target(makeNode(ResultRelInfo)), modify(makeNode(ModifyTableState)),
      has_chunks(plan.route.sink == SinkKind::pages && plan.route.hyperspace.exists()) {
    auto* nodes = static_cast<List*>(stringToNode(plan.nodes.data()));
    versions::init_range_table(estate, static_cast<List*>(linitial(nodes)),
                               static_cast<List*>(lsecond(nodes)));
    where = static_cast<List*>(lthird(nodes));
    ExecInitResultRelation(estate, target, 1);

    modify->ps.state = estate;
    modify->operation = CMD_INSERT;
    modify->mt_nrels = 1;
    modify->resultRelInfo = target;
    modify->rootResultRelInfo = target;

    // A foreign data wrapper learns of ON CONFLICT DO NOTHING from the plan.
    if (plan.route.sink == SinkKind::rows && plan.policy.on_conflict == OnConflict::ignore &&
        plan.policy.arbiters.empty()) {
        ModifyTable* node = makeNode(ModifyTable);
        node->operation = CMD_INSERT;
        node->onConflictAction = ONCONFLICT_NOTHING;
        modify->ps.plan = &node->plan;
    }
    // The manager's own statement fires the triggers, and reaches any other server.
    const std::optional<HandoverPlan>& handover = plan.route.handover;
    if (handover || plan.route.sink == SinkKind::survey) {
        target->ri_TrigDesc = nullptr;
        target->ri_FdwRoutine = nullptr;
    }
    if (target->ri_FdwRoutine != nullptr)
        connect_foreign_target();
    if (relation()->rd_rel->relkind == RELKIND_PARTITIONED_TABLE && (!handover || handover->checks_rows)) {
        routing = ExecSetupPartitionTupleRouting(estate, relation());
        if (IsParallelWorker())
            disconnect_foreign_leaves(plan);
    }
}

ResultRelInfo* Executor::update_target() const {
    ResultRelInfo* info = makeNode(ResultRelInfo);
    InitResultRelInfo(info, relation(), 1, nullptr, 0);
    if (target->ri_TrigDesc == nullptr)
        info->ri_TrigDesc = nullptr;
    return info;
}

void Executor::connect_foreign_target() const {
    versions::check_insert_target(target);
    const FdwRoutine& wrapper = *target->ri_FdwRoutine;
    if (wrapper.BeginForeignInsert != nullptr)
        wrapper.BeginForeignInsert(modify, target);
    bool batches = wrapper.GetForeignModifyBatchSize != nullptr && wrapper.ExecForeignBatchInsert != nullptr;
    target->ri_BatchSize = batches ? wrapper.GetForeignModifyBatchSize(target) : 1;
}

// Routing a row to a foreign partition would connect to its server, outside the leader's transaction. The
// router prefers result relations that it is given, so give it ones whose wrapper does nothing.
void Executor::disconnect_foreign_leaves(const LoadPlan& plan) {
    auto count = std::count_if(plan.route.leaves.begin(), plan.route.leaves.end(),
                               [](const LeafPlan& leaf) { return leaf.sink == LeafSink::foreign; });
    if (count == 0)
        return;

    FdwRoutine* idle_wrapper = makeNode(FdwRoutine);
    idle_wrapper->ExecForeignInsert = [](EState*, ResultRelInfo*, TupleTableSlot*,
                                         TupleTableSlot*) -> TupleTableSlot* {
        elog(ERROR, "a worker cannot insert into a foreign table");
        pg_unreachable();
    };

    modify->resultRelInfo = make_span<ResultRelInfo>(count).data();
    modify->mt_nrels = 0;
    for (const LeafPlan& leaf : plan.route.leaves) {
        if (leaf.sink != LeafSink::foreign)
            continue;
        ResultRelInfo* info = &modify->resultRelInfo[modify->mt_nrels++];
        InitResultRelInfo(info, table_open(leaf.relation, RowExclusiveLock), 0, target, 0);
        info->ri_FdwRoutine = idle_wrapper;
    }
}

void Executor::close() const {
    ExecResetTupleTable(estate->es_tupleTable, false);
    if (target->ri_FdwRoutine != nullptr && target->ri_FdwRoutine->EndForeignInsert != nullptr)
        target->ri_FdwRoutine->EndForeignInsert(estate, target);
    if (routing != nullptr)
        ExecCleanupTupleRouting(modify, routing);
    ListCell* cell = nullptr;
    foreach (cell, has_chunks ? estate->es_tuple_routing_result_relations : NIL)
        table_close(lfirst_node(ResultRelInfo, cell)->ri_RelationDesc, NoLock);
    if (modify->resultRelInfo != target) {
        for (const ResultRelInfo& foreign : std::span(modify->resultRelInfo, modify->mt_nrels))
            table_close(foreign.ri_RelationDesc, NoLock);
    }
    ExecCloseResultRelations(estate);
    ExecCloseRangeTableRelations(estate);
    FreeExecutorState(estate);
}

} // namespace parallel_copy
