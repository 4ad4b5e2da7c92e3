// One table that stores rows: its constraints and triggers.
#include "plan/planner.hpp"

#include "model/managers.hpp"
#include "model/safety.hpp"
#include "model/trigger_program.hpp"
#include "server/foreign_batches.hpp"
#include "server/locks.hpp"
#include "server/relations.hpp"
#include "server/timescaledb.hpp"
#include "server/triggers.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/genam.h"
#include "access/tableam.h"
#include "catalog/catalog.h"
#include "catalog/pg_constraint.h"
#include "commands/defrem.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

constexpr Verdict safe_in_workers{Place::workers, std::nullopt, "it is safe in a worker"};

Node* parse_node(const char* text) {
    return text != nullptr ? static_cast<Node*>(stringToNode(text)) : nullptr;
}

HeapTuple find_constraint(Oid constraint) {
    HeapTuple tuple = SearchSysCacheCopy1(CONSTROID, ObjectIdGetDatum(constraint));
    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for constraint %u", constraint);
    return tuple;
}

const FormData_pg_constraint& form_of(HeapTuple constraint) {
    return *reinterpret_cast<Form_pg_constraint>(GETSTRUCT(constraint));
}

const char* name_of(const Trigger& trigger, Relation table) {
    return psprintf("trigger \"%s\" on \"%s\"", trigger.tgname, RelationGetRelationName(table));
}

// The leader queues these when all rows are stored, and only then evaluates their WHEN clauses.
bool is_queued(const Trigger& trigger, const Statement& statement) {
    return fires_for_each_row(trigger, TRIGGER_TYPE_AFTER) ||
           (statement.policy.on_conflict == OnConflict::update &&
            fires_for_each_row(trigger, TRIGGER_TYPE_AFTER, TRIGGER_TYPE_UPDATE));
}

// ALTER INDEX locks an index without its table, and stock COPY would not wait for it if that gets no rows.
Obstacle try_index_locks(Relation partition) {
    ListCell* cell = nullptr;
    foreach (cell, RelationGetIndexList(partition)) {
        if (!try_to_lock(lfirst_oid(cell), RowExclusiveLock))
            return {psprintf("another transaction has locked an index of \"%s\"",
                             RelationGetRelationName(partition)),
                    "Run the load when that transaction has ended."};
        UnlockRelationOid(lfirst_oid(cell), RowExclusiveLock);
    }
    return {};
}

} // namespace

void Planner::inspect_foreign_leaf(Relation table) {
    Subject subject = subject_for(table);
    if (statement_.policy.settles_rows())
        leave_to_leader(
            subject, {psprintf("the foreign partition \"%s\" must refuse rows one at a time", subject.name),
                      "Load the foreign partitions by themselves."});
    else
        note(subject,
             {Place::leader, false, "only the leader can reach a foreign server",
              unset_batch_size(table) ? "Run the load on that server."
                                      : "Raise the wrapper's batch_size, or run the load on that server."});
    // The leader runs its BEFORE triggers, but only when later rows are stored already.
    LeafPlan unused;
    inspect_triggers(table, unused);
    route_.needs_distinct_times = true; // Its keys are unknown.
    leaves_.push({.relation = RelationGetRelid(table),
                  .sink = LeafSink::foreign,
                  .keeps_row_texts = statement_.input.traits.has_text_rows});
}

void Planner::inspect_leaf(Relation table) {
    Subject subject = subject_for(table);
    Obstacle obstacle;
    if (table->rd_tableam != GetHeapamTableAmRoutine())
        obstacle = {psprintf("\"%s\" uses table access method \"%s\"", subject.name,
                             get_am_name(table->rd_rel->relam)),
                    "Use the heap access method."};
    // Their insertions send invalidations, or log command ids for logical decoding.
    else if (IsCatalogRelation(table) || RelationIsUsedAsCatalogTable(table))
        obstacle = {psprintf("\"%s\" is a catalog table", subject.name),
                    "Load a table without user_catalog_table."};
    else
        obstacle = lock_toast(table);
    if (!obstacle && table != target_)
        obstacle = try_index_locks(table);
    if (obstacle) {
        refuse(subject, obstacle);
        return;
    }

    LeafPlan leaf;
    leaf.relation = RelationGetRelid(table);
    leaf.needs_wal = RelationNeedsWAL(table);
    leaf.new_storage = table->rd_createSubid != InvalidSubTransactionId ||
                       versions::storage_subtransactions(table).first != InvalidSubTransactionId;
    route_.logically_decoded = route_.logically_decoded || RelationIsLogicallyLogged(table);
    inspect_expressions(table);
    inspect_triggers(table, leaf);
    if (const char* reason = statement_.policy.settles_rows() ? plan_settling(table, leaf) : nullptr)
        note(subject, {Place::leader, false, reason, "Load without on_error reject and on_conflict."});
    else if (route_.is_temporary)
        note(subject,
             {Place::leader, true, "it is temporary, so the leader writes the rows that workers form"});
    else
        note(subject, {Place::workers, true, "workers write its rows by the page"});
    plan_indexes(table, leaf);
    leaf.keeps_row_texts = leaf.keeps_row_texts ||
                           (leaf.indexes.first < leaf.indexes.end && statement_.input.traits.has_text_rows &&
                            route_.stock_inserts_singly(target_, table));
    note_keys_on_clocks(table);
    leaves_.push(leaf);
}

void Planner::inspect_expressions(Relation table) {
    TupleDesc columns = CreateTupleDescCopyConstr(RelationGetDescr(table));
    const TupleConstr* constraints = columns->constr;
    if (constraints == nullptr)
        return;

    auto inspect = [&](const Subject& subject, const char* expression, const char* preposition) {
        if (SafetyCheck check = safety_check(); check.expression(parse_node(expression)))
            note(subject, safe_in_workers);
        else
            refuse(subject, check.obstacle(psprintf("%s \"%s\" %s \"%s\"", subject.kind, subject.name,
                                                    preposition, RelationGetRelationName(table))));
    };
    for (const ConstrCheck& constraint : std::span(constraints->check, constraints->num_check)) {
        // It calls no more than routing does.
        if (!route_.hyperspace.exists() || !route_.hyperspace.is_bound(constraint, table, target_))
            inspect({"constraint", table, constraint.ccname}, constraint.ccbin, "on");
    }
    for (const AttrDefault& value : std::span(constraints->defval, constraints->num_defval)) {
        Form_pg_attribute column = TupleDescAttr(columns, value.adnum - 1);
        if (column->attgenerated)
            inspect({"generated column", table, NameStr(column->attname)}, value.adbin, "of");
    }
}

// An index's expression, a generated column or a trigger may make a key of any column.
void Planner::note_keys_on_clocks(Relation table) {
    auto is_clock_column = [&](const char* name) {
        return std::any_of(draws_.begin(), draws_.end(), [&](const Draw& use) {
            return use.kind == DrawKind::clock && use.attribute == get_attnum(statement_.relation, name);
        });
    };
    auto may_hold_clock = [&](AttrNumber attribute) {
        Form_pg_attribute column =
            attribute > 0 ? TupleDescAttr(RelationGetDescr(table), attribute - 1) : nullptr;
        return column == nullptr || column->attgenerated || has_before_row_triggers(table->trigdesc) ||
               is_clock_column(NameStr(column->attname));
    };
    if (std::none_of(draws_.begin(), draws_.end(),
                     [](const Draw& use) { return use.kind == DrawKind::clock; }))
        return;

    ListCell* cell = nullptr;
    foreach (cell, RelationGetIndexList(table)) {
        Relation index = index_open(lfirst_oid(cell), RowExclusiveLock);
        const FormData_pg_index& definition = *index->rd_index;
        const int16* columns = definition.indkey.values;
        route_.needs_distinct_times |= (definition.indisunique || definition.indisexclusion) &&
                                       std::any_of(columns, columns + definition.indnkeyatts, may_hold_clock);
        index_close(index, RowExclusiveLock);
    }
}

// The row triggers of a partitioned table are its partitions' too. A foreign key needs a table that stores
// rows.
void Planner::inspect_triggers(Relation table, LeafPlan& leaf) {
    bool has_rows = table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE;
    leaf.has_after_triggers = has_transition_table(target_->trigdesc);
    leaf.foreign_keys.first = foreign_keys_.size();

    // A copy, as catalog lookups may rebuild the relation's own.
    std::span<Trigger> triggers = triggers_in(CopyTriggerDesc(table->trigdesc));
    for (const Trigger& trigger : triggers) {
        Subject subject{"trigger", table, trigger.tgname};
        std::size_t place = &trigger - triggers.data();
        if (route_.hyperspace.exists() && table == target_ && is_timescaledbs_own(trigger))
            continue;
        if (table->rd_rel->relkind == RELKIND_RELATION && fires_for_each_row(trigger, TRIGGER_TYPE_BEFORE) &&
            place < leaf.proved_triggers.size() &&
            prove_trigger(table, trigger, CMD_INSERT, statement_.policy.rejects_rows) != nullptr) {
            leaf.proved_triggers[place] = true;
            note(subject, {Place::workers, true, "its body is proved safe, and runs without PL/pgSQL"});
        } else if (has_rows && fires_for_each_row(trigger, TRIGGER_TYPE_BEFORE)) {
            SafetyCheck check = safety_check(CodeUse::makes_values);
            if (check.function(trigger.tgfoid) && check.expression(parse_node(trigger.tgqual)))
                note(subject, safe_in_workers);
            else
                refuse(subject, check.obstacle(name_of(trigger, table)));
        } else if (SafetyCheck check(false, CodeUse::runs_late, statement_.relation);
                   has_rows && is_queued(trigger, statement_) &&
                   !check.expression(parse_node(trigger.tgqual))) {
            refuse(subject, check.obstacle(psprintf("the WHEN clause of %s", name_of(trigger, table))));
        } else if (has_rows && fires_for_each_row(trigger, TRIGGER_TYPE_AFTER)) {
            leaf.has_after_triggers = true;
            if (trigger.tgfoid == F_RI_FKEY_CHECK_INS)
                plan_foreign_key(table, trigger, leaf);
            else if (trigger.tgfoid != F_UNIQUE_KEY_RECHECK)
                note(subject,
                     {Place::leader, false, "it fires for each row after the load, in the order of the input",
                      "Use a statement trigger with a transition table."});
        } else if (table == target_ && is_enabled(trigger) && TRIGGER_FOR_INSERT(trigger.tgtype) &&
                   !TRIGGER_FOR_ROW(trigger.tgtype)) {
            note(subject, {Place::leader, std::nullopt, "it fires once"});
        }
    }
    leaf.foreign_keys.end = foreign_keys_.size();
}

void Planner::plan_foreign_key(Relation table, const Trigger& trigger, LeafPlan& leaf) {
    HeapTuple constraint = find_constraint(trigger.tgconstraint);
    Subject subject{"constraint", table, NameStr(form_of(constraint).conname)};
    const Oid parent = form_of(constraint).confrelid;
    const char* reason = nullptr;
    if (versions::is_temporal(form_of(constraint)))
        reason = "a temporal key is checked row by row";
    else if (manager_of(parent) != Manager::none)
        reason = "only the server's own query finds a parent in a hypertable";
    else if (statement_.policy.settles_rows() && root_of(parent) == root_of(statement_.relation))
        reason = "a row's parent may be an earlier row of the load, but no later one";
    if (reason != nullptr) {
        leaf.has_unplanned_keys = true;
        note(subject, {Place::leader, false, reason, "Add the constraint after the load."});
        return;
    }
    note(subject, {Place::leader, true, "its distinct keys are looked up in one query"});

    ForeignKeyPlan key{};
    key.trigger = trigger.tgoid;
    key.constraint = trigger.tgconstraint;
    key.deferrable = form_of(constraint).condeferrable;
    key.match_full = form_of(constraint).confmatchtype == FKCONSTR_MATCH_FULL;
    std::array<AttrNumber, INDEX_MAX_KEYS> parent_columns{};
    DeconstructFkConstraintRow(constraint, &key.column_count, key.columns.data(), parent_columns.data(),
                               nullptr, nullptr, nullptr, nullptr, nullptr);

    while (OidIsValid(form_of(constraint).conparentid))
        constraint = find_constraint(form_of(constraint).conparentid);
    Oid topmost = form_of(constraint).oid;
    key.key_set = std::find(key_set_constraints_.begin(), key_set_constraints_.end(), topmost) -
                  key_set_constraints_.begin();
    if (key.key_set == key_set_constraints_.size())
        key_set_constraints_.push(topmost);
    foreign_keys_.push(key);
}

} // namespace parallel_copy
