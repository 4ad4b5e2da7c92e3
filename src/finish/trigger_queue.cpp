#include "finish/trigger_queue.hpp"

#include "server/triggers.hpp"

extern "C" {
#include "utils/fmgroids.h"
}

namespace parallel_copy {

TriggerQueue::TriggerQueue(const LoadPlan& plan, const Executor& executor, StoredRowReader& reader)
    : plan_(plan), executor_(executor), reader_(reader), needs_(make_span<Need>(plan.leaves.size())) {}

void TriggerQueue::add_recheck(uint64 line, Oid index) {
    rechecks_.append(bytes_of(Recheck{line, index}));
}

void TriggerQueue::postpone(const RoutedRow& row, uint64 line) {
    const TriggerDesc* triggers = row.table->ri_TrigDesc;
    if ((triggers == nullptr || !triggers->trig_insert_after_row) &&
        executor_.modify->mt_transition_capture == nullptr)
        return;
    HeapTuple tuple = ExecCopySlotHeapTuple(row.slot);
    foreign_rows_.append(bytes_of(ForeignEvent{line, row.table, tuple->t_len}));
    foreign_rows_.append({reinterpret_cast<char*>(tuple->t_data), tuple->t_len});
    heap_freetuple(tuple);
}

void TriggerQueue::queue_foreign_rows_before(uint64 line, ErrorPosition& position) {
    while (next_foreign_row_.line < line) {
        CHECK_FOR_INTERRUPTS();
        if (ResultRelInfo* table = next_foreign_row_.table) {
            ResetPerTupleExprContext(executor_.estate);
            TupleTableSlot* slot = ExecGetTriggerNewSlot(executor_.estate, table);
            foreign_rows_.read_tuple(next_foreign_row_.tuple_size, GetPerTupleMemoryContext(executor_.estate),
                                     slot);
            slot->tts_tableOid = RelationGetRelid(table->ri_RelationDesc);
            position.move_to(next_foreign_row_.line);
            ExecARInsertTriggers(executor_.estate, table, slot, NIL, executor_.modify->mt_transition_capture);
        }
        if (!foreign_rows_.read(&next_foreign_row_, sizeof(next_foreign_row_)))
            next_foreign_row_.line = RowAddress::none;
    }
}

std::span<const ForeignKeyPlan> TriggerQueue::foreign_keys_of(uint32 leaf) const {
    PlanRange range = plan_.leaves[leaf].foreign_keys;
    return plan_.foreign_keys.subspan(range.first, range.end - range.first);
}

TriggerQueue::Need TriggerQueue::need_of(uint32 leaf, const ForeignKeyCheck& keys) {
    Need& need = needs_[leaf];
    if (need != Need::unknown)
        return need;

    need = executor_.modify->mt_transition_capture != nullptr ? Need::every_row : Need::only_rechecks;
    std::span<const ForeignKeyPlan> checked = foreign_keys_of(leaf);
    for (const Trigger& trigger : triggers_in(reader_.table(leaf)->ri_TrigDesc)) {
        if (!fires_for_each_row(trigger, TRIGGER_TYPE_AFTER) || trigger.tgfoid == F_UNIQUE_KEY_RECHECK)
            continue;
        auto key = std::find_if(checked.begin(), checked.end(),
                                [&](const ForeignKeyPlan& plan) { return plan.trigger == trigger.tgoid; });
        if (key == checked.end())
            need = Need::every_row;
        else if (!keys.all_parents_found(*key))
            need = std::max(need, Need::missing_keys);
    }
    return need;
}

List* TriggerQueue::rechecks_of(uint64 line) {
    List* indexes = NIL;
    while (next_recheck_.line <= line) {
        if (next_recheck_.line == line)
            indexes = lappend_oid(indexes, next_recheck_.index);
        if (!rechecks_.read(&next_recheck_, sizeof(next_recheck_)))
            next_recheck_.line = RowAddress::none;
    }
    return indexes;
}

void TriggerQueue::queue_events(ForeignKeyCheck& keys, ErrorPosition& position) {
    if (TransitionCaptureState* capture = executor_.modify->mt_transition_capture)
        capture->tcs_original_insert_tuple = nullptr;
    rechecks_of(0);

    for (RowAddress address; (address = rows_.next()).line != RowAddress::none;) {
        CHECK_FOR_INTERRUPTS();
        if (need_of(address.leaf, keys) == Need::only_rechecks && next_recheck_.line > address.line) {
            if (next_recheck_.line == RowAddress::none)
                rows_.skip_page();
            continue;
        }
        queue_foreign_rows_before(address.line, position);
        position.move_to(address.line);
        List* rechecks = rechecks_of(address.line);
        queue_row(address, rechecks, keys);
        list_free(rechecks);
    }
    queue_foreign_rows_before(RowAddress::none, position);
    rechecks_of(RowAddress::none - 1);
    reader_.release();
}

// The triggers of keys whose parent is locked already are disabled for the moment, in our own copy.
void TriggerQueue::queue_row(const RowAddress& address, List* rechecks, ForeignKeyCheck& keys) {
    EState* estate = executor_.estate;
    RoutedRow row = reader_.fetch(address);
    ResetPerTupleExprContext(estate);
    MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));

    struct Disabled {
        Trigger* trigger;
        char state;
    };
    Array<Disabled> disabled;
    for (const ForeignKeyPlan& key : foreign_keys_of(address.leaf)) {
        if (keys.needs_trigger(key, row.slot))
            continue;
        for (Trigger& trigger : triggers_in(row.table->ri_TrigDesc)) {
            if (trigger.tgoid == key.trigger)
                disabled.push({&trigger, std::exchange(trigger.tgenabled, TRIGGER_DISABLED)});
        }
    }
    MemoryContextSwitchTo(outer);

    ExecARInsertTriggers(estate, row.table, row.slot, rechecks, executor_.modify->mt_transition_capture);
    for (const Disabled& entry : disabled)
        entry.trigger->tgenabled = entry.state;
}

} // namespace parallel_copy
