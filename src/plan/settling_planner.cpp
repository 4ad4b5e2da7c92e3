// Whether workers may store a leaf's rows on trial, for the leader to take back those that must not stay.
#include "plan/planner.hpp"

#include "model/safety.hpp"
#include "model/trigger_program.hpp"
#include "server/triggers.hpp"
#include "settle/conflict_clause.hpp"
#include "settle/row_size.hpp"

extern "C" {
#include "access/genam.h"
#include "access/nbtree.h"
#include "access/sysattr.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/partition.h"
#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "optimizer/optimizer.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

Bitmapset* key_columns_of(Relation index) {
    Bitmapset* columns = nullptr;
    for (int i = 0; i < index->rd_index->indnkeyatts; i++) {
        if (AttrNumber attribute = index->rd_index->indkey.values[i])
            columns = bms_add_member(columns, attribute - FirstLowInvalidHeapAttributeNumber);
    }
    pull_varattnos(reinterpret_cast<Node*>(RelationGetIndexExpressions(index)), 1, &columns);
    pull_varattnos(reinterpret_cast<Node*>(RelationGetIndexPredicate(index)), 1, &columns);
    return columns;
}

// A generated column or the whole row may follow any column.
bool may_change_key(const TriggerProgram& program, Relation table, Relation index) {
    Bitmapset* columns = key_columns_of(index);
    for (int member = -1; (member = bms_next_member(columns, member)) >= 0;) {
        int attribute = member + FirstLowInvalidHeapAttributeNumber;
        if (attribute <= 0 || TupleDescAttr(RelationGetDescr(table), attribute - 1)->attgenerated ||
            program.assigns(attribute))
            return true;
    }
    return false;
}

// The leader runs these, when later rows are stored already.
bool update_trigger_may_meet_later_rows(Relation table, std::span<Relation> constraints) {
    return std::ranges::any_of(triggers_in(CopyTriggerDesc(table->trigdesc)), [&](const Trigger& trigger) {
        if (!fires_for_each_row(trigger, TRIGGER_TYPE_BEFORE, TRIGGER_TYPE_UPDATE))
            return false;
        const TriggerProgram* program = prove_trigger(table, trigger, CMD_UPDATE, false);
        return program == nullptr || std::ranges::any_of(constraints, [&](Relation index) {
                   return may_change_key(*program, table, index);
               });
    });
}

bool has_cascading_updates(Relation table) {
    std::span<Trigger> triggers = triggers_in(table->trigdesc);
    return std::any_of(triggers.begin(), triggers.end(), [](const Trigger& trigger) {
        return trigger.tgfoid == F_RI_FKEY_CASCADE_UPD || trigger.tgfoid == F_RI_FKEY_SETNULL_UPD ||
               trigger.tgfoid == F_RI_FKEY_SETDEFAULT_UPD;
    });
}

// Before November 2026 the server overlooks that char without a length keeps its trailing blanks.
bool equal_keys_are_identical(Relation index) {
    for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++) {
        if (index->rd_opcintype[i] == BPCHAROID && TupleDescAttr(RelationGetDescr(index), i)->atttypmod < 0)
            return false;
    }
    return _bt_allequalimage(index, false);
}

bool has_generated_key(Relation table, Relation index) {
    const int16* columns = index->rd_index->indkey.values;
    return std::any_of(columns, columns + index->rd_index->indnkeyatts, [&](AttrNumber attribute) {
        return attribute > 0 && TupleDescAttr(RelationGetDescr(table), attribute - 1)->attgenerated;
    });
}

bool is_referenced_from_within(Relation table, Oid target) {
    std::span<Trigger> triggers = triggers_in(CopyTriggerDesc(table->trigdesc));
    return std::any_of(triggers.begin(), triggers.end(), [&](const Trigger& trigger) {
        return RI_FKey_trigger_type(trigger.tgfoid) == RI_TRIGGER_PK &&
               (trigger.tgconstrrelid == target ||
                (get_rel_relispartition(trigger.tgconstrrelid) &&
                 list_member_oid(get_partition_ancestors(trigger.tgconstrrelid), target)));
    });
}

bool is_plain_unique(Relation index) {
    return index->rd_index->indimmediate && !index->rd_index->indisexclusion &&
           SafetyCheck(false).index(index) && index->rd_rel->relam == BTREE_AM_OID;
}

// An update leaves the only key equal, but 1.0 in place of 1 cascades too.
bool update_may_cascade(Relation table, std::span<Relation> constraints) {
    return has_cascading_updates(table) && !constraints.empty() &&
           (constraints.size() > 1 || !equal_keys_are_identical(constraints[0]));
}

// A serializable look-up would take predicate locks that INSERT does not.
bool may_probe(Relation table, Relation index) {
    return index->rd_index->indisvalid && !IsolationIsSerializable() && RelationGetNumberOfBlocks(table) > 0;
}

// Where the leader stores all rows, workers can still find those that it is to update. It then counts on an
// update to keep its row's key, and on no query to read or write the table meanwhile.
Oid key_to_probe_for_leader(const Statement& statement, Relation table, const LeafPlan& leaf,
                            std::span<Relation> constraints) {
    if (statement.policy.on_conflict != OnConflict::update || statement.policy.arbiters.size() != 1 ||
        leaf.guards_rows || leaf.has_unplanned_keys || is_referenced_from_within(table, statement.relation) ||
        update_trigger_may_meet_later_rows(table, constraints) || update_may_cascade(table, constraints))
        return InvalidOid;
    for (Relation index : constraints) {
        if (is_arbiter(statement, RelationGetRelid(index)) && is_plain_unique(index) &&
            !has_generated_key(table, index) && may_probe(table, index))
            return RelationGetRelid(index);
    }
    return InvalidOid;
}

} // namespace

// That is a key of neither the old row nor the loaded one. A later row might hold it without being a suspect.
bool Planner::update_may_give_new_key(Relation table, Relation index) const {
    bool has_loaded = false;
    bool has_kept = false;
    Bitmapset* columns = key_columns_of(index);
    for (int member = -1; (member = bms_next_member(columns, member)) >= 0;) {
        int attribute = member + FirstLowInvalidHeapAttributeNumber;
        if (attribute <= 0 || TupleDescAttr(RelationGetDescr(table), attribute - 1)->attgenerated)
            return true;
        AttrNumber in_target = get_attnum(
            statement_.relation, NameStr(TupleDescAttr(RelationGetDescr(table), attribute - 1)->attname));
        const bool may_be_set = statement_.policy.lets_update_set(in_target);
        has_loaded = has_loaded || (may_be_set && statement_.input.reads(in_target));
        has_kept = has_kept || !may_be_set || !statement_.input.always_reads(in_target);
    }
    return has_loaded && has_kept;
}

const char* Planner::reason_against_trials(Relation table, const LeafPlan& leaf,
                                           std::span<Relation> constraints) const {
    if (leaf.guards_rows && (statement_.policy.rejects_rows || !constraints.empty()))
        return "an index calls a function from whose errors a worker cannot recover";
    if (leaf.has_unplanned_keys)
        return "a foreign key must be checked for each row in turn";
    if (is_referenced_from_within(table, statement_.relation))
        return "a foreign key of another partition could find its parent in a later row";
    if (constraints.empty() && leaf.foreign_keys.first == leaf.foreign_keys.end)
        return nullptr;
    if (RelationIsLogicallyLogged(table))
        return "under wal_level = logical, subscribers would get rows that are taken back";
    if (statement_.policy.on_conflict != OnConflict::none && !constraints.empty() &&
        may_get_too_large_rows(table))
        return "a duplicate could be too large to store on trial";

    bool updates = statement_.policy.on_conflict == OnConflict::update;
    if (updates && update_trigger_may_meet_later_rows(table, constraints))
        return "a BEFORE UPDATE trigger could see or clash with later rows";
    for (Relation index : constraints) {
        if (!is_plain_unique(index))
            return psprintf("index \"%s\" must be checked for each row in turn",
                            RelationGetRelationName(index));
        if (updates && update_may_cascade(table, constraints))
            return "an update could cascade to triggers that see or change later rows";
        if (updates && (constraints.size() > 1 || has_generated_key(table, index)) &&
            update_may_give_new_key(table, index))
            return psprintf("an update may change only part of the key of index \"%s\"",
                            RelationGetRelationName(index));
    }
    if (statement_.policy.skips_unchanged && RelationGetNumberOfBlocks(table) > 0 &&
        (constraints.size() > 1 || route_.is_temporary || IsolationIsSerializable()))
        return "each unchanged row would leave a dead one, if it were stored on trial";
    return nullptr;
}

// A leaf whose updates set off queries has no rows on trial, and no index entries that wait. Those of another
// leaf would be within the queries' reach too.
void Planner::check_reach_of_updates(Relation table, std::span<Relation> constraints) {
    // A proved trigger runs no query, and the keys that it sets matter only in its own leaf.
    const bool reaches =
        update_trigger_may_meet_later_rows(table, {}) || update_may_cascade(table, constraints);
    if (!updates_reach_other_rows_)
        updates_reach_other_rows_ = reaches;
    else if (*updates_reach_other_rows_ != reaches)
        refuse(subject_for(table),
               {"an update in some partitions runs a trigger or cascade that could read or write the others",
                "Load the partitions by themselves."});
}

const char* Planner::plan_settling(Relation table, LeafPlan& leaf) {
    Array<Relation> constraints;
    ListCell* cell = nullptr;
    foreach (cell, RelationGetIndexList(table)) {
        Relation index = index_open(lfirst_oid(cell), RowExclusiveLock);
        leaf.guards_rows = leaf.guards_rows || !SafetyCheck(true).index(index);
        if (index->rd_index->indisunique || index->rd_index->indisexclusion)
            constraints.push(index);
        else
            index_close(index, RowExclusiveLock);
    }

    if (statement_.policy.on_conflict == OnConflict::update)
        check_reach_of_updates(table, constraints.span());
    const char* reason = reason_against_trials(table, leaf, constraints.span());
    leaf.sink = reason != nullptr ? LeafSink::leader : LeafSink::pages;
    bool rejects_late = leaf.sink == LeafSink::leader || !constraints.empty() ||
                        leaf.foreign_keys.first < leaf.foreign_keys.end;
    leaf.keeps_row_texts = statement_.needs_whole_row_texts() && rejects_late;
    // With a second index, a row that workers did not store could take a key that a later row holds.
    if (leaf.sink == LeafSink::leader)
        leaf.probed_index = key_to_probe_for_leader(statement_, table, leaf, constraints.span());
    else if (constraints.size() == 1 && may_probe(table, constraints[0]))
        leaf.probed_index = RelationGetRelid(constraints[0]);
    for (Relation index : constraints)
        index_close(index, RowExclusiveLock);
    return reason;
}

} // namespace parallel_copy
