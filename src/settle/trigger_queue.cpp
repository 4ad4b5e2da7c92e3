#include "settle/trigger_queue.hpp"

#include "server/triggers.hpp"

extern "C" {
#include "access/table.h"
#include "utils/fmgroids.h"
}

namespace parallel_copy {

TriggerQueue::TriggerQueue(const LoadPlan& plan, const Executor& executor, StoredRowReader& reader)
    : plan_(plan), executor_(executor), reader_(reader), needs_(make_span<Need>(plan.route.leaves.size())) {}

void TriggerQueue::add_recheck(uint64 line, Oid index) {
    rechecks_.append(bytes_of(Recheck{line, index}));
}

void TriggerQueue::postpone(const RoutedRow& row, uint64 line) {
    const TriggerDesc* triggers = row.table->ri_TrigDesc;
    if ((triggers == nullptr || !triggers->trig_insert_after_row) &&
        executor_.modify->mt_transition_capture == nullptr)
        return;
    HeapTuple tuple = ExecCopySlotHeapTuple(row.slot);
    events_.append(bytes_of(Event{line, row.table, tuple->t_len}));
    events_.append_tuple(tuple);
    heap_freetuple(tuple);
}

void TriggerQueue::add_change(uint64 line, SingleRowTable& table, const RowChange& change) {
    if (table.wants_events())
        events_.append(bytes_of(Event{.line = line, .settled_table = &table, .change = change}));
}

void TriggerQueue::queue_foreign_row(const Event& event) {
    EState* estate = executor_.estate;
    TupleTableSlot* slot = ExecGetTriggerNewSlot(estate, event.foreign_table);
    events_.read_tuple(event.tuple_size, GetPerTupleMemoryContext(estate), slot);
    slot->tts_tableOid = RelationGetRelid(event.foreign_table->ri_RelationDesc);
    ExecARInsertTriggers(estate, event.foreign_table, slot, NIL, executor_.modify->mt_transition_capture);
}

void TriggerQueue::queue_leader_rows_before(uint64 line, ErrorPosition& position) {
    while (next_event_.line < line) {
        CHECK_FOR_INTERRUPTS();
        ResetPerTupleExprContext(executor_.estate);
        position.move_to(next_event_.line);
        MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(executor_.estate));
        if (next_event_.foreign_table != nullptr)
            queue_foreign_row(next_event_);
        else if (next_event_.settled_table != nullptr)
            next_event_.settled_table->queue_event(next_event_.change);
        MemoryContextSwitchTo(outer);
        if (!events_.read(&next_event_, sizeof(next_event_)))
            next_event_.line = RowAddress::none;
    }
}

TriggerQueue::Need TriggerQueue::need_of(uint32 leaf, const ForeignKeyCheck& keys) {
    Need& need = needs_[leaf];
    if (need != Need::unknown)
        return need;

    need = executor_.modify->mt_transition_capture != nullptr ? Need::every_row : Need::only_rechecks;
    std::span<const ForeignKeyPlan> checked = plan_.route.foreign_keys_of(plan_.route.leaves[leaf]);
    for (const Trigger& trigger : triggers_in(reader_.table(leaf)->ri_TrigDesc)) {
        if (!fires_for_each_row(trigger, TRIGGER_TYPE_AFTER) || trigger.tgfoid == F_UNIQUE_KEY_RECHECK)
            continue;
        auto key = std::find_if(checked.begin(), checked.end(),
                                [&](const ForeignKeyPlan& plan) { return plan.trigger == trigger.tgoid; });
        if (key == checked.end())
            need = Need::every_row;
        else if (!plan_.policy.settles_rows() && !keys.all_parents_found(*key))
            need = std::max(need, Need::missing_keys);
    }
    return need;
}

bool TriggerQueue::may_fire(const ForeignKeyCheck* keys) const {
    auto has_row_triggers = [&](const LeafPlan& leaf) {
        auto fires = [&](const Trigger& trigger) {
            auto replaces_it = [&](const ForeignKeyPlan& key) {
                return key.trigger == trigger.tgoid && keys != nullptr && keys->all_parents_found(key);
            };
            return fires_for_each_row(trigger, TRIGGER_TYPE_AFTER) &&
                   std::ranges::none_of(plan_.route.foreign_keys_of(leaf), replaces_it);
        };
        Relation table = table_open(leaf.relation, NoLock);
        bool has_any = std::ranges::any_of(triggers_in(table->trigdesc), fires);
        table_close(table, NoLock);
        return has_any;
    };
    const TriggerDesc* targets = executor_.target->ri_TrigDesc;
    return (targets != nullptr && targets->trig_insert_after_statement) ||
           std::ranges::any_of(plan_.route.leaves, has_row_triggers);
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
        queue_leader_rows_before(address.line, position);
        if (next_event_.line == address.line)
            continue; // It was withdrawn.
        position.move_to(address.line);
        List* rechecks = rechecks_of(address.line);
        queue_row(address, rechecks, keys);
        list_free(rechecks);
    }
    queue_leader_rows_before(RowAddress::none, position);
    rechecks_of(RowAddress::none - 1);
    reader_.release();
}

// The triggers of keys whose parent is locked already are disabled for the moment, in our own copy. Where
// rows are settled, all that were not withdrawn have their parents.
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
    for (const ForeignKeyPlan& key : plan_.route.foreign_keys_of(plan_.route.leaves[address.leaf])) {
        if (!plan_.policy.settles_rows() && keys.may_lack_parent(key, row.slot))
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
