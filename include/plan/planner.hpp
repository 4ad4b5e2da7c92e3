// Decides whether workers can load a table, and who does what. What it does not know to be safe, it refuses.
#pragma once

#include "plan/load_plan.hpp"
#include "plan/obstacle.hpp"

extern "C" {
#include "commands/copy.h"
#include "utils/reltrigger.h"
}

namespace parallel_copy {

// The checks that need no more than the open relation.
Obstacle check_target_kind(Relation target);
// Whether stock COPY would put rows into it.
bool accepts_rows(Relation target);
// The extension whose own COPY must load the table, or null.
const char* managing_extension(Relation table);

class Planner {
public:
    Planner(const LoadPlan& statement, CopyFromState copy) : copy_(copy), plan_(statement) {}

    // Locks every table that may get rows, since a worker's locks end with the worker. With an obstacle,
    // the plan is one for storing row by row.
    Obstacle run();
    const LoadPlan& plan() const { return plan_; }

    // How many workers the lock table has room for.
    int max_workers() const;

    // Leaves the locks that stock COPY would hold: those on the listed tables and their ancestors.
    void unlock_unused(List* written_tables);

private:
    struct Lock {
        Oid relation;
        Oid table; // The lock is kept if this was written: the relation itself, or the table of an index.
    };

    Obstacle inspect_statement();
    Obstacle inspect_columns();
    Obstacle inspect_table(Relation table);
    Obstacle inspect_partitions(Relation parent);
    Obstacle inspect_leaf(Relation table);
    bool stock_inserts_singly(Relation table) const;
    void plan_indexes(Relation table, LeafPlan& leaf);
    void plan_after_triggers(Relation table, LeafPlan& leaf);
    bool plan_foreign_key(const Trigger& trigger);
    void plan_settling(Relation table, LeafPlan& leaf);
    const char* reason_against_trials(Relation table, const LeafPlan& leaf,
                                      std::span<Relation> constraints) const;
    bool update_may_give_new_key(Relation table, Relation index) const;
    Obstacle lock(Oid relation, Oid table);
    Obstacle lock_toast(Relation table);
    void publish_lists();

    CopyFromState copy_;
    LoadPlan plan_;
    Array<SequenceUse> sequence_uses_;
    Array<LeafPlan> leaves_;
    Array<IndexPlan> indexes_;
    Array<ForeignKeyPlan> foreign_keys_;
    Array<Oid> key_set_constraints_;
    Array<Lock> locks_;
};

} // namespace parallel_copy
