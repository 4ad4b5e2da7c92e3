// The tables of Citus and TimescaleDB: whether we write a hypertable's chunks, and else how rows are handed
// over.
#include "plan/planner.hpp"

#include "model/assignments.hpp"
#include "model/defaults.hpp"
#include "model/managers.hpp"
#include "model/trigger_program.hpp"
#include "server/timescaledb.hpp"
#include "server/triggers.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/genam.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
}

namespace parallel_copy {
namespace {

// Whether one of the user's triggers that a load fires is of this kind.
template <class Predicate>
bool has_trigger(const Statement& statement, Relation table, Predicate is_of_kind) {
    const bool updates = statement.policy.on_conflict == OnConflict::update;
    return std::ranges::any_of(triggers_in(table->trigdesc), [&](const Trigger& trigger) {
        return is_enabled(trigger) && !is_timescaledbs_own(trigger) &&
               (TRIGGER_FOR_INSERT(trigger.tgtype) || (updates && TRIGGER_FOR_UPDATE(trigger.tgtype))) &&
               is_of_kind(trigger);
    });
}

bool may_change_rows(const Trigger& trigger) {
    return TRIGGER_FOR_ROW(trigger.tgtype) && TRIGGER_FOR_BEFORE(trigger.tgtype);
}

int count_constraint_indexes(Relation table) {
    int count = 0;
    ListCell* cell = nullptr;
    foreach (cell, RelationGetIndexList(table)) {
        Relation index = index_open(lfirst_oid(cell), AccessShareLock);
        count += index->rd_index->indisunique || index->rd_index->indisexclusion ? 1 : 0;
        index_close(index, AccessShareLock);
    }
    return count;
}

Bitmapset* columns_in(Node* expression) {
    Bitmapset* columns = nullptr;
    pull_varattnos(expression, 1, &columns);
    return columns;
}

} // namespace

Route Planner::choose_managed_route(const Circumstances& circumstances) {
    const Hypertable* hypertable = circumstances.hypertable;
    Obstacle obstacle = hypertable != nullptr
                            ? hypertable->obstacle
                            : Obstacle{"Citus distributes its rows", "Citus sends them to the nodes."};
    if (obstacle) {
        leave_to_leader(subject_for(target_), obstacle);
        inspect_statement();
    } else {
        route_.hyperspace = hypertable->space();
        inspect_statement();
        inspect_hypertable(*hypertable);
        obstacle = route_.obstacle;
    }
    if (obstacle)
        plan_handover(obstacle, circumstances.wants_workers);
    else
        publish_lists();
    return route_;
}

const char* Planner::first_varying(Bitmapset* columns) const {
    const Assignments& assignments = statement_.input.assignments;
    List* assigned = planned_assignments(assignments);
    auto is_listed = [&](int attribute) {
        return bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, columns);
    };
    for (int i = 0; i < RelationGetNumberOfAttributes(target_); i++) {
        Form_pg_attribute column = TupleDescAttr(RelationGetDescr(target_), i);
        if (!is_listed(column->attnum) && !is_listed(InvalidAttrNumber))
            continue;
        const auto assignment = std::ranges::find(assignments.columns, column->attnum, &FieldPlan::attribute);
        void* value = assignment != assignments.columns.end()
                          ? list_nth(assigned, static_cast<int>(assignment - assignments.columns.begin()))
                          : planned_default(target_, column->attnum, statement_.input);
        if (column->attgenerated || contain_volatile_functions(static_cast<Node*>(value)))
            return NameStr(column->attname);
    }
    return nullptr;
}

// The input is read twice, and must lead to the same chunks both times.
void Planner::inspect_hypertable(const Hypertable& hypertable) {
    const Subject subject = subject_for(target_);
    Bitmapset* deciding = columns_in(where_);
    for (const Dimension& dimension : hypertable.space().dimensions) {
        deciding = bms_add_member(deciding, dimension.attribute - FirstLowInvalidHeapAttributeNumber);
        if (SafetyCheck check = safety_check();
            OidIsValid(dimension.hash_function) && !check.function(dimension.hash_function))
            refuse(subject, check.obstacle("one of its dimensions"));
    }
    if (const char* column = first_varying(deciding))
        refuse(subject, {psprintf("a row's chunk depends on column \"%s\", whose value is volatile", column),
                         "Give the column's values in the input."});
    if (contain_volatile_functions(where_))
        refuse(subject, {"the WHERE clause is volatile", "Filter the input before the load."});
    if (has_trigger(statement_, target_, [](const Trigger& trigger) {
            return !TRIGGER_FOR_ROW(trigger.tgtype) && TRIGGER_FOR_BEFORE(trigger.tgtype);
        }))
        refuse(subject,
               {"a BEFORE STATEMENT trigger could change its chunks", "Do that work before the load."});

    // New chunks will be like it.
    if (!hypertable.has_provided_chunks()) {
        note({"input", target_, "survey"},
             {Place::workers, std::nullopt, "it is read twice, first to find the chunks that it needs"});
        inspect_table(target_);
        return;
    }
    Array<Oid> chunks;
    for (const Cell& cell : hypertable.space().cells)
        chunks.push(cell.leaf);
    std::ranges::sort(chunks);
    for (const Oid chunk : std::span(chunks.begin(), std::unique(chunks.begin(), chunks.end()))) {
        CHECK_FOR_INTERRUPTS();
        if (Obstacle obstacle = has_stopped() ? Obstacle{} : lock(chunk, chunk))
            refuse(subject, obstacle);
        Relation table = table_open(chunk, NoLock);
        inspect_table(table);
        table_close(table, NoLock);
    }
}

// A wild time in a row that a check rejects must not get a chunk.
Node* Planner::condition_for_survey() const {
    List* conditions = list_copy(castNode(List, where_));
    TupleDesc columns = CreateTupleDescCopyConstr(RelationGetDescr(target_));
    if (!statement_.policy.rejects_rows || columns->constr == nullptr ||
        has_trigger(statement_, target_, may_change_rows))
        return reinterpret_cast<Node*>(conditions);
    for (const ConstrCheck& check : std::span(columns->constr->check, columns->constr->num_check)) {
        BooleanTest* passes = makeNode(BooleanTest);
        passes->arg = static_cast<Expr*>(stringToNode(check.ccbin));
        passes->booltesttype = IS_NOT_FALSE;
        auto* condition = reinterpret_cast<Node*>(passes);
        Bitmapset* used = columns_in(condition);
        const bool reads_table_oid =
            bms_is_member(TableOidAttributeNumber - FirstLowInvalidHeapAttributeNumber, used);
        if (!check.ccnoinherit && versions::is_enforced(check) && !reads_table_oid &&
            !contain_volatile_functions(condition) && first_varying(used) == nullptr)
            conditions = lappend(conditions, expression_planner(&passes->xpr));
    }
    return reinterpret_cast<Node*>(conditions);
}

// TimescaleDB's COPY stores each row before it reads the next if there are such triggers. Then a default may
// query the earlier rows, and a trigger may ask for currval().
bool Planner::rows_may_meet_earlier_ones() const {
    bool has_triggers = has_transition_table(target_->trigdesc);
    bool are_all_proved = true;
    for (const Trigger& trigger : triggers_in(CopyTriggerDesc(target_->trigdesc))) {
        if (is_timescaledbs_own(trigger) || !fires_for_each_row(trigger, TRIGGER_TYPE_BEFORE))
            continue;
        has_triggers = true;
        are_all_proved = are_all_proved && prove_trigger(target_, trigger, CMD_INSERT, false) != nullptr;
    }
    return has_triggers && (!route_.batches_freely || (!draws_.empty() && !are_all_proved));
}

void Planner::plan_handover(const Obstacle& obstacle, bool wants_workers) {
    const Policy& policy = statement_.policy;
    const bool has_before_triggers = has_trigger(statement_, target_, may_change_rows);
    // A foreign key's trigger can tell only if a row's parent may come later in the input.
    const bool tells_statements_apart = has_trigger(statement_, target_, [&](const Trigger& trigger) {
        return trigger.tgisinternal ? trigger.tgconstrrelid == statement_.relation
                                    : !may_change_rows(trigger);
    });
    HandoverPlan handover{.checks_rows = policy.rejects_rows && !has_before_triggers &&
                                         target_->rd_rel->relkind != RELKIND_FOREIGN_TABLE,
                          .has_batches = !tells_statements_apart,
                          .may_drop_rows = has_before_triggers || policy.on_conflict != OnConflict::none};
    if (policy.rejects_rows && statement_.manager == Manager::citus)
        handover.distribution_column = distribution_column_of(target_);

    // All that matters now is whether the code that we run ourselves is safe.
    Array<Finding>* findings = std::exchange(findings_, nullptr);
    route_ = {.sink = SinkKind::rows, .obstacle = obstacle, .handover = handover};
    inspect_statement();
    if (handover.checks_rows)
        inspect_table(target_);
    findings_ = findings;
    unlock_unused(NIL);
    // Citus sends each subtransaction to the nodes that it writes to, and cannot while they take rows.
    const bool may_start_subtransactions = !route_.batches_freely && statement_.manager == Manager::citus;
    handover.may_stream = !may_start_subtransactions && policy.on_conflict != OnConflict::update;
    handover.has_batches &= !(may_start_subtransactions && policy.rejects_rows);
    handover.goes_row_by_row = statement_.manager == Manager::timescaledb && rows_may_meet_earlier_ones();
    handover.keeps_order = count_constraint_indexes(target_) > 1;
    route_.handover = handover;

    if (wants_workers && !handover.goes_row_by_row && workers_can_decode())
        plan_decoding();
    withdraw_decoders();
}

} // namespace parallel_copy
