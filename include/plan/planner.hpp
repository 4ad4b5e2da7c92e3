// Decides whether workers can load a table, and who does what. What it does not know to be safe, it refuses.
#pragma once

#include "model/finding.hpp"
#include "model/load_plan.hpp"
#include "model/safety.hpp"

extern "C" {
#include "utils/reltrigger.h"
}

namespace parallel_copy {

// The checks that need no more than the open relation.
Obstacle check_target_kind(Relation target);
// Whether stock COPY would put rows into it.
bool accepts_rows(Relation target);
bool may_insert_any_column(Oid table);
// The extension whose own COPY must load the table, or null.
const char* managing_extension(Relation table);

class Planner {
public:
    // With "findings", it lists every decision there, and goes on after an obstacle.
    Planner(const LoadPlan& statement, Relation target, Node* where, Array<Finding>* findings = nullptr)
        : target_(target), where_(where), plan_(statement), findings_(findings) {}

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

    struct Subject {
        const char* kind;
        Relation table;
        const char* name;
    };

    void note(const Subject& subject, const Verdict& verdict);
    void refuse(const Subject& subject, const Obstacle& obstacle);
    bool has_stopped() const { return obstacle_ && findings_ == nullptr; }
    Subject subject_for(Relation table) const;
    SafetyCheck safety_check(CodeUse use = CodeUse::tests_rows);

    void inspect_statement();
    void inspect_column(Form_pg_attribute column);
    void inspect_default(Form_pg_attribute column);
    void inspect_table(Relation table);
    void inspect_partitions(Relation parent);
    Obstacle lock(Oid relation, Oid table);
    Obstacle lock_toast(Relation table);
    void publish_lists();

    void inspect_leaf(Relation table);
    void inspect_foreign_leaf(Relation table);
    void inspect_expressions(Relation table);
    void inspect_triggers(Relation table, LeafPlan& leaf);
    void plan_foreign_key(Relation table, const Trigger& trigger, LeafPlan& leaf);
    void note_keys_on_clocks(Relation table);

    void plan_indexes(Relation table, LeafPlan& leaf);

    // Returns why the leader stores the rows, or null.
    const char* plan_settling(Relation table, LeafPlan& leaf);
    const char* reason_against_trials(Relation table, const LeafPlan& leaf,
                                      std::span<Relation> constraints) const;
    bool update_may_give_new_key(Relation table, Relation index) const;

    Relation target_;
    Node* where_;
    LoadPlan plan_;
    Array<Finding>* findings_;
    Obstacle obstacle_;
    Array<Draw> draws_;
    Array<LeafPlan> leaves_;
    Array<IndexPlan> indexes_;
    Array<ForeignKeyPlan> foreign_keys_;
    Array<Oid> key_set_constraints_;
    Array<Lock> locks_;
};

} // namespace parallel_copy
