#include "rows/hypertable_router.hpp"

#include "server/versions/common.hpp"
#include "server/versions/update.hpp"

extern "C" {
#include "access/table.h"
#include "executor/nodeModifyTable.h"
}

namespace parallel_copy {

HypertableRouter::HypertableRouter(const Route& route, const Executor& executor)
    : executor_(executor), space_(route.hyperspace), locator_(route.hyperspace) {
    const std::span<Leaf> leaves = make_span<Leaf>(route.leaves.size());
    for (const Cell& cell : route.hyperspace.cells) {
        Leaf& leaf = leaves[route.find_leaf(cell.leaf) - route.leaves.data()];
        leaf.relation = cell.leaf;
        cells_.add({cell.key, &leaf});
    }
}

void HypertableRouter::enter_cell(TupleTableSlot* row) {
    const CellEntry* cell = cells_.find(locator_.corner());
    if (unlikely(cell == nullptr)) {
        locator_.forget();
        refuse(row);
    }
    current_ = cell->leaf;
    if (unlikely(current_->table == nullptr))
        open(*current_);
}

void HypertableRouter::open(Leaf& leaf) const {
    EState* estate = executor_.estate;
    MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);
    Relation chunk = table_open(leaf.relation, RowExclusiveLock);
    ResultRelInfo* table = makeNode(ResultRelInfo);
    InitResultRelInfo(table, chunk, 0, executor_.target, 0);
    versions::prepare_root_to_leaf_map(table);
    if (versions::root_to_leaf_map(table, estate) != nullptr)
        table->ri_PartitionTupleSlot =
            ExecInitExtraTupleSlot(estate, RelationGetDescr(chunk), &TTSOpsVirtual);
    estate->es_tuple_routing_result_relations = lappend(estate->es_tuple_routing_result_relations, table);
    MemoryContextSwitchTo(outer);

    // A copy, as catalog lookups may rebuild the relation's own.
    if (const TupleConstr* constraints = CreateTupleDescCopyConstr(RelationGetDescr(chunk))->constr) {
        for (const ConstrCheck& check : std::span(constraints->check, constraints->num_check))
            leaf.bounds += space_.is_bound(check, chunk, executor_.relation()) ? 1 : 0;
    }
    leaf.table = table;
}

// The survey passes over a row without a time, and one that it knows a check to reject.
void HypertableRouter::refuse(TupleTableSlot* row) const {
    TupleDesc columns = RelationGetDescr(executor_.relation());
    if (const AttrNumber time = locator_.null_time_of(*row))
        ereport(ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
                errmsg("NULL value in column \"%s\" violates not-null constraint",
                       NameStr(TupleDescAttr(columns, time - 1)->attname)),
                errhint("Columns used for time partitioning cannot be NULL."));
    if (columns->constr != nullptr) {
        if (columns->constr->has_generated_stored)
            ExecComputeStoredGenerated(executor_.target, executor_.estate, row, CMD_INSERT);
        ExecConstraints(executor_.target, row, executor_.estate);
    }
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("no chunk of hypertable \"%s\" was provided for row",
                   RelationGetRelationName(executor_.relation())),
            errdetail("The row had other values when the input was first read."),
            errhint("Load a file that does not change, and mark VOLATILE any function whose results do."));
    pg_unreachable();
}

} // namespace parallel_copy
