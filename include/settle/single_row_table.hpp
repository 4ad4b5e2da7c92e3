// A table as the leader writes single rows to it, with its triggers told apart.
#pragma once

#include "rows/executor.hpp"
#include "settle/key_vetter.hpp"

namespace parallel_copy {

// A row that the leader has written, and whose AFTER triggers are still to be queued.
struct RowChange {
    ItemPointerData row;
    ItemPointerData old_row; // Invalid for an insertion.
};

class SingleRowTable {
public:
    // The relation must stay open until close().
    SingleRowTable(const LoadPlan& plan, const Executor& executor, Relation table);
    void close();

    Relation relation() const { return info->ri_RelationDesc; }
    OpenIndex index(int number) const {
        return {info->ri_IndexRelationDescs[number], info->ri_IndexRelationInfo[number]};
    }
    // Whether the error of a constraint must be caught, as it cannot be foreseen.
    bool insertion_needs_guard() const { return has_deferrable_index_; }
    bool update_needs_guard() const { return may_refuse_update_; }
    bool has_one_key() const { return list_length(immediate_indexes) == 1 && !has_deferrable_index_; }
    bool is_referenced() const;
    bool has_before_update_triggers() const {
        return info->ri_TrigDesc != nullptr && info->ri_TrigDesc->trig_update_before_row;
    }

    // Runs the triggers of foreign keys and deferrable indexes at once, as after a statement for this row
    // alone. Those that are deferred wait for the commit.
    void check_constraints(TupleTableSlot* row, const RowChange& change, List* rechecks,
                           List* needless_triggers);

    bool wants_events() const { return wants_events_; }
    // Queues the other AFTER triggers for the end of the load.
    void queue_event(const RowChange& change);

    // Pins belong to a subtransaction. Call these before one begins or commits, and after it has aborted.
    void release_pins();
    void forget_pins();

    ResultRelInfo* info;
    KeyVetter vetter;              // It knows no index unless rows are rejected.
    List* arbiters = NIL;          // None stands for all.
    List* immediate_indexes = NIL; // The unique and exclusion ones.
    TupleTableSlot* proposed;      // For a row that comes from elsewhere.
    TupleTableSlot* existing;
    TupleTableSlot* updated;
    std::span<AttrNumber> attribute_of_target; // This table's number for each of the target's columns.

private:
    void list_indexes(const LoadPlan& plan);
    bool has_kept_column(const LoadPlan& plan, const IndexInfo& index) const;
    void divide_triggers();
    void queue(TupleTableSlot* row, const RowChange& change, List* rechecks, bool captures);
    std::array<TupleTableSlot*, 3> buffer_slots() const;

    const Executor& executor_;
    TriggerDesc* constraint_triggers_ = nullptr;
    int foreign_key_count_ = 0;
    bool wants_events_ = false;
    bool has_deferrable_index_ = false;
    bool may_refuse_update_ = false;
};

} // namespace parallel_copy
