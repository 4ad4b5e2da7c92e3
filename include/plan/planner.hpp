// Decides whether workers can load a table, and who does what. What it does not know to be safe, it refuses.
#pragma once

#include "model/finding.hpp"
#include "model/load_plan.hpp"
#include "model/safety.hpp"
#include "plan/hypertable.hpp"
#include "source/input.hpp"

extern "C" {
#include "utils/reltrigger.h"
}

namespace parallel_copy {

// The checks that need no more than the open relation.
Obstacle check_target_kind(Relation target);
// Whether stock COPY would put rows into it.
bool accepts_rows(Relation target);
// Whether it is a view or foreign table that the leader can load.
bool is_indirect(Relation target);
bool may_insert_any_column(Oid table);

// What bears on the route besides the table and the statement.
struct Circumstances {
    bool is_small = false;
    bool is_refused = false; // Stock COPY words the refusal, before it reads anything.
    bool wants_workers = true;
    Obstacle obstacle = {};
    // Null if stock COPY is no choice. Asking may wait for the first bytes.
    Input* input_for_stock = nullptr;
    // If TimescaleDB manages the table. Until that has provided its chunks, a route to pages only says that
    // the input is worth a survey.
    const Hypertable* hypertable = nullptr;
};

class Planner {
public:
    // With "findings", it lists every decision there, and goes on after an obstacle.
    Planner(const Statement& statement, Relation target, Node* where, Array<Finding>* findings = nullptr)
        : target_(target), where_(where), statement_(statement), findings_(findings) {}

    // The one place that chooses a load's sink. For SinkKind::pages it locks every table that may get rows,
    // since a worker's locks end with the worker.
    Route choose_route(const Circumstances& circumstances = {});

    // The rows that a survey of a hypertable is to look at, as a conjunction.
    Node* condition_for_survey() const;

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
    // For an obstacle that is no more than a foreign table.
    void leave_to_leader(const Subject& subject, const Obstacle& obstacle);
    bool has_stopped() const { return !route_.batches_freely && findings_ == nullptr; }
    Subject subject_for(Relation table) const;
    SafetyCheck safety_check(CodeUse use = CodeUse::tests_rows);

    bool needs_client_encoding() const;
    bool has_only_foreign_leaves() const;
    bool workers_can_decode() const;
    bool decoding_repays() const;
    void plan_decoding();
    void withdraw_decoders();

    Route choose_managed_route(const Circumstances& circumstances);
    void inspect_hypertable(const Hypertable& hypertable);
    // Returns the first of the columns whose values could be others when the input is read again, or null.
    const char* first_varying(Bitmapset* columns) const;
    bool rows_may_meet_earlier_ones() const;
    void plan_handover(const Obstacle& obstacle, bool wants_workers);

    void inspect_statement();
    void inspect_column(Form_pg_attribute column);
    void inspect_default(Form_pg_attribute column);
    void inspect_assignment(Form_pg_attribute column, Expr* value);
    void note_source_of_values(const Subject& subject, std::size_t draws_before);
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
    void check_reach_of_updates(Relation table, std::span<Relation> constraints);

    Relation target_;
    Node* where_;
    const Statement& statement_;
    Route route_;
    Array<Finding>* findings_;
    Array<Draw> draws_;
    Array<LeafPlan> leaves_;
    Array<IndexPlan> indexes_;
    Array<ForeignKeyPlan> foreign_keys_;
    Array<Oid> key_set_constraints_;
    Array<Lock> locks_;
    std::optional<bool> updates_reach_other_rows_; // In the first leaf.
};

} // namespace parallel_copy
