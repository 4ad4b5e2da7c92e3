#include "rows/row_router.hpp"

#include "server/triggers.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/detoast.h"
#include "access/tupconvert.h"
#include "executor/nodeModifyTable.h"
#include "utils/expandeddatum.h"
}

namespace parallel_copy {
namespace {

// The slot may have the root's descriptor, and a partition may require more than its root.
bool lacks_required_value(Relation table, TupleTableSlot* row) {
    slot_getallattrs(row);
    for (int i = 0; i < row->tts_nvalid; i++) {
        if (row->tts_isnull[i] && TupleDescAttr(RelationGetDescr(table), i)->attnotnull)
            return true;
    }
    return false;
}

} // namespace

RowRouter::RowRouter(const LoadPlan& plan, const Executor& executor)
    : plan_(plan), executor_(executor),
      slot_(ExecInitExtraTupleSlot(executor.estate, RelationGetDescr(executor.relation()), &TTSOpsVirtual)),
      where_(ExecInitQual(executor.where, &executor.modify->ps)), partitions_(executor),
      chunks_(executor.has_chunks ? make<HypertableRouter>(plan.route, executor) : nullptr),
      triggers_(*make<BeforeTriggers>(plan, executor.estate)),
      mimics_headers_(plan.route.measures_values ||
                      (plan.route.sink == SinkKind::rows && !plan.route.handover)) {
    TupleDesc columns = RelationGetDescr(executor.relation());
    if (const std::size_t operands = plan.input.assignments.operands.size()) {
        slot_->tts_values = make_span<Datum>(columns->natts + operands).data();
        slot_->tts_isnull = make_span<bool>(columns->natts + operands).data();
    }
    const TupleConstr* constraints = columns->constr;
    bool is_screened = plan.policy.settles_rows() && !plan.route.leaves.empty() &&
                       (!plan.route.indexes.empty() || plan.route.leaves[0].sink == LeafSink::leader);
    always_needed_ =
        plan.route.sink != SinkKind::pages || chunks_ != nullptr || is_screened || where_ != nullptr ||
        executor.routing != nullptr || executor.relation()->rd_rel->relispartition ||
        has_before_row_triggers(executor.target->ri_TrigDesc) ||
        (constraints != nullptr && (constraints->num_check > 0 || constraints->has_generated_stored));
    for (int i = 0; i < columns->natts; i++) {
        if (TupleDescAttr(columns, i)->attnotnull)
            required_.push(i);
    }
}

// Our decoders give a short value the one-byte header that it has in a tuple, and input functions do not.
void RowRouter::widen_headers() const {
    MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(executor_.estate));
    for (int i = 0; i < slot_->tts_tupleDescriptor->natts; i++) {
        auto* value = reinterpret_cast<varlena*>(DatumGetPointer(slot_->tts_values[i]));
        if (!slot_->tts_isnull[i] && TupleDescAttr(slot_->tts_tupleDescriptor, i)->attlen == -1 &&
            VARATT_IS_SHORT(value) && !VARATT_IS_EXTERNAL(value))
            slot_->tts_values[i] = PointerGetDatum(detoast_attr(value));
    }
    MemoryContextSwitchTo(outer);
}

// It has by the time of the constraints, if it has generated a column or has copied the row to a partition's
// batch.
bool RowRouter::stock_has_formed_tuple(const RoutedRow& row) const {
    Relation table = row.table->ri_RelationDesc;
    return RelationGetDescr(table)->constr->has_generated_stored ||
           (row.table != executor_.target && row.slot == slot_ &&
            !plan_.route.stock_inserts_singly(executor_.relation(), table));
}

bool RowRouter::passes_where() const {
    if (unlikely(mimics_headers_))
        widen_headers();
    ExecStoreVirtualTuple(slot_);
    slot_->tts_tableOid = RelationGetRelid(executor_.relation());
    if (where_ == nullptr)
        return true;
    ExprContext* context = GetPerTupleExprContext(executor_.estate);
    context->ecxt_scantuple = slot_;
    return ExecQual(where_, context);
}

ResultRelInfo* RowRouter::find_table() {
    ResultRelInfo* table = executor_.routing != nullptr ? partitions_.find(slot_)
                           : chunks_ != nullptr         ? chunks_->find(slot_)
                                                        : executor_.target;
    if (table->ri_TrigDesc != nullptr || mimics_headers_)
        ExecGetTriggerNewSlot(executor_.estate, table);
    if (has_before_row_triggers(table->ri_TrigDesc))
        triggers_.open(table);
    return table;
}

// The server copies every value of the row, twice. It prepares the expressions when it first needs them.
void RowRouter::generate_columns(const RoutedRow& row, bool is_triggered) const {
    TupleTableSlot* slot = row.slot;
    ExprState** expressions = versions::generating_expressions(row.table);
    if (expressions == nullptr || is_triggered || mimics_headers_) {
        ExecComputeStoredGenerated(row.table, executor_.estate, slot, CMD_INSERT);
        return;
    }
    ExprContext* context = GetPerTupleExprContext(executor_.estate);
    context->ecxt_scantuple = slot;
    for (int i = 0; i < slot->tts_tupleDescriptor->natts; i++) {
        if (expressions[i] == nullptr)
            continue;
        // A check could otherwise change an expanded array in place.
        Datum value = ExecEvalExprSwitchContext(expressions[i], context, &slot->tts_isnull[i]);
        slot->tts_values[i] = MakeExpandedObjectReadOnly(value, slot->tts_isnull[i],
                                                         TupleDescAttr(slot->tts_tupleDescriptor, i)->attlen);
    }
}

bool RowRouter::prepare(RoutedRow& row) const {
    EState* estate = executor_.estate;
    Relation table = row.table->ri_RelationDesc;
    bool routed = row.table != executor_.target;

    row.slot = slot_;
    if (TupleConversionMap* map = routed ? versions::root_to_leaf_map(row.table, estate) : nullptr)
        row.slot = execute_attr_map_slot(map->attrMap, slot_, row.table->ri_PartitionTupleSlot);
    row.slot->tts_tableOid = RelationGetRelid(table);
    bool triggered = has_before_row_triggers(row.table->ri_TrigDesc);
    if (triggered && !triggers_.fire(row.slot))
        return false;
    if (has_instead_triggers(row.table->ri_TrigDesc) || (triggered && mimics_headers_))
        row.slot = as_trigger_tuple(row.table, row.slot);

    if (const TupleConstr* constraints = RelationGetDescr(table)->constr) {
        if (constraints->has_generated_stored)
            generate_columns(row, triggered);
        if (unlikely(mimics_headers_) && constraints->num_check > 0 &&
            row.slot != row.table->ri_TrigNewSlot && stock_has_formed_tuple(row)) {
            row.slot = ExecCopySlot(row.table->ri_TrigNewSlot, row.slot);
            row.slot->tts_tableOid = RelationGetRelid(table);
        }
        const int proved_checks = chunks_ != nullptr ? chunks_->proved_checks() : 0;
        // A virtual generated column is null here, so the server does get to check it.
        if (row.table->ri_FdwRoutine == nullptr &&
            (constraints->num_check > proved_checks || triggered || lacks_required_value(table, row.slot)))
            ExecConstraints(row.table, row.slot, estate);
    }
    // Routing has proved the partition constraint, unless a trigger changed the row since.
    if (table->rd_rel->relispartition && (!routed || triggered))
        ExecPartitionCheck(row.table, row.slot, estate, true);

    // The RowInserter takes a tuple as it is.
    if (plan_.route.sink != SinkKind::rows || plan_.policy.settles_rows())
        slot_getallattrs(row.slot);
    return true;
}

} // namespace parallel_copy
