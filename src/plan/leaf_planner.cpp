// One table that stores rows: its constraints, triggers and indexes.
#include "plan/planner.hpp"

#include "plan/safety.hpp"
#include "server/triggers.hpp"
#include "server/versions.hpp"

extern "C" {
#include "access/amapi.h"
#include "access/genam.h"
#include "access/tableam.h"
#include "catalog/catalog.h"
#include "catalog/partition.h"
#include "catalog/pg_am.h"
#include "catalog/pg_constraint.h"
#include "commands/defrem.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

Node* parse_node(const char* text) {
    return static_cast<Node*>(stringToNode(text));
}

Obstacle check_expressions(Relation table, bool must_recover) {
    TupleDesc columns = CreateTupleDescCopyConstr(RelationGetDescr(table));
    const TupleConstr* constraints = columns->constr;
    if (constraints == nullptr)
        return {};

    SafetyCheck check(must_recover);
    const char* name = RelationGetRelationName(table);
    for (const ConstrCheck& constraint : std::span(constraints->check, constraints->num_check)) {
        if (!check.expression(parse_node(constraint.ccbin)))
            return check.obstacle(psprintf("constraint \"%s\" on \"%s\"", constraint.ccname, name));
    }
    for (const AttrDefault& value : std::span(constraints->defval, constraints->num_defval)) {
        Form_pg_attribute column = TupleDescAttr(columns, value.adnum - 1);
        if (column->attgenerated && !check.expression(parse_node(value.adbin)))
            return check.obstacle(
                psprintf("generated column \"%s\" of \"%s\"", NameStr(column->attname), name));
    }
    return {};
}

// A copy, as catalog lookups may rebuild the relation's own.
std::span<const Trigger> triggers_of(Relation table) {
    return triggers_in(CopyTriggerDesc(table->trigdesc));
}

Obstacle check_before_triggers(Relation table, bool must_recover) {
    for (const Trigger& trigger : triggers_of(table)) {
        if (!fires_for_each_row(trigger, TRIGGER_TYPE_BEFORE))
            continue;
        SafetyCheck check(must_recover);
        if (!check.function(trigger.tgfoid) ||
            (trigger.tgqual != nullptr && !check.expression(parse_node(trigger.tgqual))))
            return check.obstacle(
                psprintf("trigger \"%s\" on \"%s\"", trigger.tgname, RelationGetRelationName(table)));
    }
    return {};
}

// A rebuild cannot name the row at fault, and runs code as the table's owner. So it is only for indexes that
// no row can fail: on plain columns of a small, fixed size. B-trees gain nothing over sorted insertion.
bool gains_from_rebuild(Relation index) {
    constexpr int largest_column = 64;
    Oid method = index->rd_rel->relam;
    const FormData_pg_index& definition = *index->rd_index;
    if ((method != HASH_AM_OID && method != GIST_AM_OID && method != SPGIST_AM_OID) ||
        !definition.indisvalid || RelationGetIndexExpressions(index) != NIL ||
        RelationGetIndexPredicate(index) != NIL)
        return false;
    for (int i = 0; i < definition.indnatts; i++) {
        int size = TupleDescAttr(RelationGetDescr(index), i)->attlen;
        if (size < 0 || size > largest_column)
            return false;
    }
    // An open cursor would make the server refuse, and we take no lock that stock COPY does not hold.
    return index->rd_refcnt == 1 && CheckRelationLockedByMe(index, AccessExclusiveLock, false);
}

// Page locks do not conflict between workers, so only methods known to do without them are allowed there.
IndexStrategy choose_strategy(Relation index, bool table_is_new_and_empty) {
    // Which row violates an exclusion constraint depends on the order of insertion.
    if (index->rd_index->indisexclusion || !SafetyCheck(false).index(index))
        return IndexStrategy::leader;

    if (table_is_new_and_empty && gains_from_rebuild(index))
        return IndexStrategy::rebuild;

    switch (index->rd_rel->relam) {
    case BTREE_AM_OID:
        return IndexStrategy::sorted;
    case GIN_AM_OID:
        return IndexStrategy::gin;
    case GIST_AM_OID:
        // Without WAL, the stand-in LSNs by which GiST detects a split are distinct only within one process.
        return RelationIsPermanent(index) && !RelationNeedsWAL(index) ? IndexStrategy::leader
                                                                      : IndexStrategy::direct;
    case HASH_AM_OID:
    case SPGIST_AM_OID:
    case BRIN_AM_OID:
        return IndexStrategy::direct;
    default:
        return std::string_view(get_func_name(index->rd_amhandler)) == "blhandler" ? IndexStrategy::direct
                                                                                   : IndexStrategy::leader;
    }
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

Oid root_of(Oid table) {
    List* ancestors = get_rel_relispartition(table) ? get_partition_ancestors(table) : NIL;
    return ancestors != NIL ? llast_oid(ancestors) : table;
}

} // namespace

Obstacle Planner::inspect_leaf(Relation table) {
    const char* name = RelationGetRelationName(table);
    if (table->rd_rel->relkind == RELKIND_FOREIGN_TABLE) {
        if (plan_.settles_rows())
            return {psprintf("the foreign partition \"%s\" must refuse rows one at a time", name),
                    "Load the foreign partitions by themselves."};
        leaves_.push(
            {.relation = RelationGetRelid(table), .foreign = true, .keeps_row_texts = !copy_->opts.binary});
        // The leader runs them, but only when later rows are stored already.
        return check_before_triggers(table, false);
    }
    if (table->rd_tableam != GetHeapamTableAmRoutine())
        return {psprintf("\"%s\" uses table access method \"%s\"", name, get_am_name(table->rd_rel->relam)),
                "Use the heap access method."};
    // Their insertions send invalidations, or log command ids for logical decoding.
    if (IsCatalogRelation(table) || RelationIsUsedAsCatalogTable(table))
        return {psprintf("\"%s\" is a catalog table", name), "Load a table without user_catalog_table."};

    Obstacle obstacle = check_expressions(table, plan_.rejects_rows);
    if (!obstacle)
        obstacle = check_before_triggers(table, plan_.rejects_rows);
    if (!obstacle)
        obstacle = lock_toast(table);
    if (obstacle)
        return obstacle;

    LeafPlan leaf;
    leaf.relation = RelationGetRelid(table);
    leaf.needs_wal = RelationNeedsWAL(table);
    leaf.new_storage = table->rd_createSubid != InvalidSubTransactionId ||
                       versions::storage_subtransactions(table).first != InvalidSubTransactionId;
    plan_.logically_decoded = plan_.logically_decoded || RelationIsLogicallyLogged(table);
    plan_indexes(table, leaf);
    plan_after_triggers(table, leaf);
    leaf.keeps_row_texts =
        leaf.indexes.first < leaf.indexes.end && !copy_->opts.binary && stock_inserts_singly(table);
    if (plan_.settles_rows())
        plan_settling(table, leaf);
    leaves_.push(leaf);
    return {};
}

bool Planner::stock_inserts_singly(Relation table) const {
    return has_before_row_triggers(copy_->rel->trigdesc) || has_before_row_triggers(table->trigdesc) ||
           (table != copy_->rel && has_transition_table(copy_->rel->trigdesc)) || copy_->volatile_defexprs ||
           contain_volatile_functions(copy_->whereClause);
}

// An index that becomes ready later needs no entries from us: its builder waits for our lock on the table.
void Planner::plan_indexes(Relation table, LeafPlan& leaf) {
    // Settling writes single rows to every index.
    bool is_new_and_empty =
        leaf.new_storage && RelationGetNumberOfBlocks(table) == 0 && !plan_.settles_rows();
    leaf.indexes.first = indexes_.size();
    ListCell* cell = nullptr;
    foreach (cell, RelationGetIndexList(table)) {
        Relation index = index_open(lfirst_oid(cell), RowExclusiveLock);
        if (index->rd_index->indisready) {
            IndexStrategy strategy = choose_strategy(index, is_new_and_empty);
            indexes_.push({RelationGetRelid(index), 0, strategy, index->rd_index->indisunique});
            leaf.has_leader_indexes = leaf.has_leader_indexes || strategy == IndexStrategy::leader;
        }
        index_close(index, RowExclusiveLock);
    }
    leaf.indexes.end = indexes_.size();
}

void Planner::plan_after_triggers(Relation table, LeafPlan& leaf) {
    leaf.has_after_triggers = has_transition_table(copy_->rel->trigdesc);
    leaf.foreign_keys.first = foreign_keys_.size();
    for (const Trigger& trigger : triggers_of(table)) {
        if (!fires_for_each_row(trigger, TRIGGER_TYPE_AFTER))
            continue;
        leaf.has_after_triggers = true;
        if (trigger.tgfoid == F_RI_FKEY_CHECK_INS && !plan_foreign_key(trigger))
            leaf.has_unplanned_keys = true;
    }
    leaf.foreign_keys.end = foreign_keys_.size();
}

// Returns false if the trigger must check each row. A parent that may be an earlier row, and no later one,
// cannot be looked up in a set.
bool Planner::plan_foreign_key(const Trigger& trigger) {
    HeapTuple constraint = find_constraint(trigger.tgconstraint);
    if (versions::is_temporal(form_of(constraint)) ||
        (plan_.settles_rows() && root_of(form_of(constraint).confrelid) == root_of(plan_.relation)))
        return false;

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
    return true;
}

} // namespace parallel_copy
