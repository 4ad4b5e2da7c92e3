// The statement as a whole, its partition tree and its locks.
#include "plan/planner.hpp"

#include "plan/defaults.hpp"
#include "plan/safety.hpp"
#include "server/versions.hpp"

extern "C" {
#include "access/table.h"
#include "access/twophase.h"
#include "catalog/partition.h"
#include "commands/copyfrom_internal.h"
#include "mb/pg_wchar.h"
#include "partitioning/partdesc.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

std::size_t lock_table_size() {
    return static_cast<std::size_t>(max_locks_per_xact) * (MaxBackends + max_prepared_xacts);
}

} // namespace

Obstacle Planner::run() {
    Obstacle obstacle = check_target_kind(copy_->rel);
    if (!obstacle)
        obstacle = inspect_statement();
    if (!obstacle)
        obstacle = inspect_columns();
    if (!obstacle)
        obstacle = inspect_table(copy_->rel);

    if (obstacle) {
        unlock_unused(NIL);
        plan_.row_by_row = true;
    } else {
        publish_lists();
    }
    return obstacle;
}

void Planner::publish_lists() {
    std::sort(leaves_.begin(), leaves_.end(),
              [](const LeafPlan& a, const LeafPlan& b) { return a.relation < b.relation; });
    for (uint32 leaf = 0; leaf < leaves_.size(); leaf++) {
        for (uint32 i = leaves_[leaf].indexes.first; i < leaves_[leaf].indexes.end; i++)
            indexes_[i].leaf = leaf;
    }
    plan_.sequence_uses = sequence_uses_.span();
    plan_.leaves = leaves_.span();
    plan_.indexes = indexes_.span();
    plan_.foreign_keys = foreign_keys_.span();
    plan_.key_set_count = key_set_constraints_.size();
}

Obstacle Planner::inspect_statement() {
    if (copy_->opts.convert_selectively)
        return {"option \"convert_selectively\" is given", "Leave the option out."};

    // Receive functions convert text from the client's encoding, which in a worker is the database's.
    int client_encoding = pg_get_client_encoding();
    if (copy_->opts.binary && client_encoding != GetDatabaseEncoding() && client_encoding != PG_SQL_ASCII)
        return {"binary input needs conversion from the client's encoding",
                psprintf("Send %s text, and set client_encoding to that.", GetDatabaseEncodingName())};

    SafetyCheck check(plan_.rejects_rows);
    if (!check.expression(copy_->whereClause))
        return check.obstacle("the WHERE clause");
    if (!check.expression(reinterpret_cast<Node*>(RelationGetPartitionQual(copy_->rel))))
        return check.obstacle("the partition constraint");
    return {};
}

Obstacle Planner::inspect_columns() {
    TupleDesc columns = RelationGetDescr(copy_->rel);
    SafetyCheck check(plan_.rejects_rows);
    for (int i = 0; i < columns->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(columns, i);
        AttrNumber attribute = column->attnum;
        if (plan_.reads(attribute) && !check.input_of(column->atttypid, copy_->opts.binary))
            return check.obstacle(psprintf("the type of column \"%s\"", NameStr(column->attname)));

        Expr* value = planned_default(copy_->rel, attribute, plan_);
        if (value == nullptr)
            continue;
        // A default that fails ends the load in any case.
        SafetyCheck default_check(false);
        if (!default_check.expression(
                reinterpret_cast<Node*>(extract_sequence_calls(value, attribute, sequence_uses_))))
            return default_check.obstacle(psprintf("the default of column \"%s\"", NameStr(column->attname)));
    }
    return {};
}

Obstacle Planner::inspect_table(Relation table) {
    return table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE ? inspect_partitions(table)
                                                               : inspect_leaf(table);
}

Obstacle Planner::inspect_partitions(Relation parent) {
    check_stack_depth();
    PartitionKey key = RelationGetPartitionKey(parent);
    SafetyCheck check(plan_.rejects_rows);
    bool safe = check.expression(reinterpret_cast<Node*>(key->partexprs));
    for (int i = 0; safe && i < key->partnatts; i++)
        safe = check.function(key->partsupfunc[i].fn_oid);
    if (!safe)
        return check.obstacle(psprintf("the partition key of \"%s\"", RelationGetRelationName(parent)));

    // Taking a lock may rebuild the descriptor, so work from a copy.
    PartitionDesc descriptor = RelationGetPartitionDesc(parent, false);
    Array<Oid> partitions;
    partitions.append({descriptor->oids, static_cast<std::size_t>(descriptor->nparts)});

    for (Oid id : partitions) {
        CHECK_FOR_INTERRUPTS();
        if (Obstacle obstacle = lock(id, id))
            return obstacle;
        Relation partition = try_table_open(id, NoLock);
        if (partition == nullptr)
            continue;
        Obstacle obstacle = inspect_table(partition);
        table_close(partition, NoLock);
        if (obstacle)
            return obstacle;
    }
    return {};
}

// Never waits: stock COPY would not wait for a table that gets no rows.
Obstacle Planner::lock(Oid relation, Oid table) {
    if (locks_.size() >= lock_table_size() / 2)
        return {"its partitions need too many locks", "Raise max_locks_per_transaction."};
    if (!ConditionalLockRelationOid(relation, RowExclusiveLock)) {
        const char* name = get_rel_name(relation);
        return {psprintf("another transaction has locked \"%s\"", name != nullptr ? name : "a partition"),
                "Run the load when that transaction has ended."};
    }
    locks_.push({relation, table});
    return {};
}

Obstacle Planner::lock_toast(Relation table) {
    Oid toast_id = table->rd_rel->reltoastrelid;
    if (!OidIsValid(toast_id))
        return {};
    if (Obstacle obstacle = lock(toast_id, toast_id))
        return obstacle;

    Relation toast = table_open(toast_id, NoLock);
    List* indexes = RelationGetIndexList(toast);
    table_close(toast, NoLock);
    ListCell* cell = nullptr;
    foreach (cell, indexes) {
        if (Obstacle obstacle = lock(lfirst_oid(cell), toast_id))
            return obstacle;
    }
    return {};
}

// The lock table has two holder entries for each lock, and every worker may lock every leaf and index.
int Planner::max_workers() const {
    std::size_t room = lock_table_size() * 3 / 2 - locks_.size();
    return static_cast<int>(
        std::clamp<std::size_t>(room / (leaves_.size() + indexes_.size() + 1), 1, INT_MAX));
}

void Planner::unlock_unused(List* written_tables) {
    Array<Oid> kept;
    ListCell* cell = nullptr;
    foreach (cell, written_tables) {
        kept.push(lfirst_oid(cell));
        ListCell* ancestor = nullptr;
        foreach (ancestor, get_partition_ancestors(lfirst_oid(cell)))
            kept.push(lfirst_oid(ancestor));
    }
    std::sort(kept.begin(), kept.end());

    for (const Lock& held : locks_) {
        if (!std::binary_search(kept.begin(), kept.end(), held.table))
            UnlockRelationOid(held.relation, RowExclusiveLock);
    }
    locks_.clear();
}

} // namespace parallel_copy
