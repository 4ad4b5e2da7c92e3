// The statement as a whole, its partition tree and its locks.
#include "plan/planner.hpp"

#include "model/assignments.hpp"
#include "model/casts.hpp"
#include "model/defaults.hpp"
#include "model/safety.hpp"
#include "rows/types/table.hpp"
#include "server/locks.hpp"

extern "C" {
#include "access/table.h"
#include "access/twophase.h"
#include "catalog/partition.h"
#include "mb/pg_wchar.h"
#include "optimizer/optimizer.h"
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

// By all transactions. Those on the fast path take no room in the table.
std::size_t locks_in_use() {
    return ask_of_locks([](std::span<const LockInstanceData> locks) {
        return std::ranges::count(locks, false, &LockInstanceData::fastpath);
    });
}

} // namespace

Route Planner::choose_route(const Circumstances& circumstances) {
    route_.has_volatile_code =
        contain_volatile_functions(where_) || contain_volatile_functions_not_nextval(reinterpret_cast<Node*>(
                                                  planned_assignments(statement_.input.assignments)));
    if (statement_.manager != Manager::none)
        return choose_managed_route(circumstances);

    Input* input = circumstances.input_for_stock;
    auto stock_can_load = [&] { return input != nullptr && input->stock_can_read(); };
    if ((circumstances.is_small && stock_can_load()) || circumstances.is_refused)
        return {.sink = SinkKind::stock};

    route_.is_temporary = RelationUsesLocalBuffers(target_);
    if (Obstacle obstacle = circumstances.obstacle ? circumstances.obstacle : check_target_kind(target_);
        !obstacle) {
        inspect_statement();
        inspect_table(target_);
    } else if (!circumstances.obstacle && target_->rd_rel->relkind == RELKIND_FOREIGN_TABLE) {
        leave_to_leader(subject_for(target_), obstacle);
        inspect_statement();
    } else {
        refuse(subject_for(target_), obstacle);
    }

    // Rows that workers route are sent only when all are read.
    bool may_decode = circumstances.wants_workers && !circumstances.obstacle;
    if (!route_.obstacle && has_only_foreign_leaves() && may_decode && workers_can_decode())
        route_.obstacle = {"all its partitions are foreign tables", "Run the load on the foreign servers."};

    if (route_.obstacle) {
        unlock_unused(NIL);
        route_.sink = stock_can_load() ? SinkKind::stock : SinkKind::rows;
        if (may_decode && workers_can_decode())
            plan_decoding();
        withdraw_decoders();
    } else {
        publish_lists();
    }
    return route_;
}

bool Planner::has_only_foreign_leaves() const {
    return !leaves_.empty() &&
           std::ranges::all_of(leaves_, [](const LeafPlan& leaf) { return leaf.sink == LeafSink::foreign; });
}

// Receive functions convert text from the client's encoding, which in a worker is the database's.
bool Planner::needs_client_encoding() const {
    int client_encoding = pg_get_client_encoding();
    return statement_.input.traits.values == ValueForm::binary && client_encoding != GetDatabaseEncoding() &&
           client_encoding != PG_SQL_ASCII;
}

// Where the leader stores each row, a trigger could change what these decoders have read from the catalogs.
void Planner::withdraw_decoders() {
    for (Finding& finding : findings_ != nullptr ? findings_->span() : std::span<Finding>()) {
        if (std::string_view(finding.kind) == "column" && finding.verdict.is_fast.value_or(false) &&
            can_be_redefined(get_atttype(finding.relation, get_attnum(finding.relation, finding.name))))
            finding.verdict = {Place::leader, false,
                               "where the leader stores each row, its values go to the type's own function"};
    }
}

void Planner::note(const Subject& subject, const Verdict& verdict) {
    if (findings_ != nullptr)
        findings_->push({subject.kind, RelationGetRelid(subject.table), pstrdup(subject.name), verdict});
}

void Planner::refuse(const Subject& subject, const Obstacle& obstacle) {
    route_.batches_freely = false;
    leave_to_leader(subject, obstacle);
}

void Planner::leave_to_leader(const Subject& subject, const Obstacle& obstacle) {
    note(subject, {Place::serial, std::nullopt, obstacle.reason, obstacle.remedy});
    if (!route_.obstacle)
        route_.obstacle = obstacle;
}

Planner::Subject Planner::subject_for(Relation table) const {
    return {table == target_ ? "table" : "partition", table, RelationGetRelationName(table)};
}

SafetyCheck Planner::safety_check(CodeUse use) {
    return SafetyCheck(statement_.policy.rejects_rows, use, statement_.relation, &route_.measures_values);
}

void Planner::publish_lists() {
    std::sort(leaves_.begin(), leaves_.end(),
              [](const LeafPlan& a, const LeafPlan& b) { return a.relation < b.relation; });
    for (uint32 leaf = 0; leaf < leaves_.size(); leaf++) {
        for (uint32 i = leaves_[leaf].indexes.first; i < leaves_[leaf].indexes.end; i++)
            indexes_[i].leaf = leaf;
        if (route_.is_temporary)
            leaves_[leaf].probed_index = InvalidOid;
    }
    route_.draws = draws_.span();
    route_.leaves = leaves_.span();
    route_.indexes = indexes_.span();
    route_.foreign_keys = foreign_keys_.span();
    route_.key_set_count = key_set_constraints_.size();
}

void Planner::inspect_statement() {
    if (needs_client_encoding())
        refuse({"setting", target_, "client_encoding"},
               {"binary input needs conversion from the client's encoding",
                psprintf("Send %s text, and set client_encoding to that.", GetDatabaseEncodingName())});

    if (SafetyCheck check = safety_check(); !check.expression(where_))
        refuse({"condition", target_, "WHERE"}, check.obstacle("the WHERE clause"));
    if (SafetyCheck check = safety_check();
        !check.expression(reinterpret_cast<Node*>(RelationGetPartitionQual(target_))))
        refuse({"constraint", target_, "partition constraint"}, check.obstacle("the partition constraint"));

    const Assignments& assignments = statement_.input.assignments;
    for (int i = 0; i < RelationGetNumberOfAttributes(target_); i++) {
        Form_pg_attribute column = TupleDescAttr(RelationGetDescr(target_), i);
        if (statement_.input.reads(column->attnum) && !assignments.assigns(column->attnum))
            inspect_column(column);
        inspect_default(column);
    }

    List* values = planned_assignments(assignments);
    for (int i = 0; i < list_length(values); i++)
        inspect_assignment(TupleDescAttr(RelationGetDescr(target_), assignments.columns[i].attribute - 1),
                           static_cast<Expr*>(list_nth(values, i)));
}

void Planner::inspect_column(Form_pg_attribute column) {
    Subject subject{"column", target_, NameStr(column->attname)};
    ValueForm form = statement_.input.traits.values;
    if (SafetyCheck check = safety_check(); !check.input_of(column->atttypid, form))
        refuse(subject, check.obstacle(psprintf("the type of column \"%s\"", subject.name)));
    else if (statement_.input.traits.has_typed_values &&
             !check.expression(reinterpret_cast<Node*>(possible_casts(column->atttypid))))
        refuse(subject, check.obstacle(psprintf("a cast to the type of column \"%s\"", subject.name)));
    else if (has_decoder(column->atttypid, column->atttypmod, form))
        note(subject, {Place::workers, true, "its type has a decoder of ours"});
    else
        note(subject, {Place::workers, false, "its values go to the type's own function"});
}

// A default that fails ends the load in any case, so it need not be one to recover from.
void Planner::inspect_default(Form_pg_attribute column) {
    Expr* value = planned_default(target_, column->attnum, statement_.input);
    if (value == nullptr)
        return;
    route_.has_volatile_code |= contain_volatile_functions_not_nextval(reinterpret_cast<Node*>(value));

    Subject subject{"default", target_, NameStr(column->attname)};
    std::size_t uses_before = draws_.size();
    value = extract_draws(value, column->attnum, draws_);
    if (SafetyCheck check(false, CodeUse::makes_values, statement_.relation);
        !check.expression(reinterpret_cast<Node*>(value)))
        refuse(subject, check.obstacle(psprintf("the default of column \"%s\"", subject.name)));
    else
        note_source_of_values(subject, uses_before);
}

void Planner::inspect_assignment(Form_pg_attribute column, Expr* value) {
    const InputPlan& input = statement_.input;
    const Subject subject{"expression", target_, NameStr(column->attname)};
    const std::size_t draws_before = draws_.size();
    SafetyCheck check = safety_check(CodeUse::makes_values);
    bool is_safe = check.expression(reinterpret_cast<Node*>(extract_draws(value, column->attnum, draws_)));
    // A field that is all of the expression is converted by the reader.
    if (std::ranges::count(input.assignments.operands, column->attnum, &Operand::column) > 0)
        is_safe = is_safe && check.input_of(column->atttypid, input.traits.values) &&
                  (!input.traits.has_typed_values ||
                   check.expression(reinterpret_cast<Node*>(possible_casts(column->atttypid))));
    if (is_safe)
        note_source_of_values(subject, draws_before);
    else
        refuse(subject, check.obstacle(psprintf("the expression for column \"%s\"", subject.name)));
}

void Planner::note_source_of_values(const Subject& subject, std::size_t draws_before) {
    if (draws_.size() > draws_before)
        note(subject,
             {Place::leader, std::nullopt,
              draws_.back().kind == DrawKind::sequence ? "sequence values are drawn in the order of the input"
                                                       : "its values are drawn in the order of the input"});
    else
        note(subject, {Place::workers, std::nullopt, "it is safe in a worker"});
}

void Planner::inspect_table(Relation table) {
    if (has_stopped())
        return;
    if (table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
        inspect_partitions(table);
    else if (route_.handover)
        inspect_expressions(table);
    else if (table->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
        inspect_foreign_leaf(table);
    else
        inspect_leaf(table);
}

void Planner::inspect_partitions(Relation parent) {
    check_stack_depth();
    PartitionKey key = RelationGetPartitionKey(parent);
    SafetyCheck check = safety_check();
    bool safe = check.expression(reinterpret_cast<Node*>(key->partexprs));
    for (int i = 0; safe && i < key->partnatts; i++)
        safe = check.function(key->partsupfunc[i].fn_oid);
    if (safe)
        note(subject_for(parent), {Place::workers, std::nullopt, "workers route its rows to partitions"});
    else
        refuse(subject_for(parent),
               check.obstacle(psprintf("the partition key of \"%s\"", RelationGetRelationName(parent))));
    if (LeafPlan unused; parent == target_)
        inspect_triggers(parent, unused);

    // Taking a lock may rebuild the descriptor, so work from a copy.
    PartitionDesc descriptor = RelationGetPartitionDesc(parent, false);
    Array<Oid> partitions;
    partitions.append({descriptor->oids, static_cast<std::size_t>(descriptor->nparts)});

    for (Oid id : partitions) {
        CHECK_FOR_INTERRUPTS();
        if (has_stopped())
            return;
        if (Obstacle obstacle = lock(id, id)) {
            refuse(subject_for(parent), obstacle);
        } else if (Relation partition = try_table_open(id, NoLock)) {
            inspect_table(partition);
            table_close(partition, NoLock);
        }
    }
}

// Stock COPY would not wait for a table that gets no rows. Nor would it lock that, so beyond one
// transaction's share, loads together leave half the lock table to others.
Obstacle Planner::lock(Oid relation, Oid table) {
    std::size_t share = max_locks_per_xact;
    if (!locks_.empty() && locks_.size() % share == 0 && locks_in_use() + share > lock_table_size() / 2)
        return {"its partitions need too many locks", "Raise max_locks_per_transaction."};
    if (!try_to_lock(relation, RowExclusiveLock)) {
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

// The lock table has two holder entries for each lock, and every worker may lock every leaf and index. Loads
// that start together divide the room by the locks that they hold.
int Planner::max_workers() const {
    std::size_t room = lock_table_size() * 3 / 2;
    if (locks_.size() > static_cast<std::size_t>(max_locks_per_xact))
        room = room * locks_.size() / std::max(locks_in_use(), locks_.size());
    room -= std::min(room, locks_.size());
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
