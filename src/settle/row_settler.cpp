#include "settle/row_settler.hpp"

#include "server/subtransaction.hpp"
#include "server/versions/update.hpp"
#include "settle/row_size.hpp"

extern "C" {
#include "access/tableam.h"
#include "access/xact.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

Reject violation_of_index(Oid index, const ResultRelInfo& table) {
    const Relation* found =
        std::find_if(table.ri_IndexRelationDescs, table.ri_IndexRelationDescs + table.ri_NumIndices,
                     [&](Relation open) { return RelationGetRelid(open) == index; });
    const char* name = RelationGetRelationName(*found);
    if ((*found)->rd_index->indisexclusion)
        return {.sqlstate = ERRCODE_EXCLUSION_VIOLATION,
                .message = psprintf(_("conflicting key value violates exclusion constraint \"%s\""), name)};
    return {.sqlstate = ERRCODE_UNIQUE_VIOLATION,
            .message = psprintf(_("duplicate key value violates unique constraint \"%s\""), name)};
}

Reject violation_of_foreign_key(const ForeignKeyPlan& key, Relation table) {
    return {.sqlstate = ERRCODE_FOREIGN_KEY_VIOLATION,
            .message = psprintf(_("insert or update on table \"%s\" violates foreign key constraint \"%s\""),
                                RelationGetRelationName(table), get_constraint_name(key.constraint))};
}

} // namespace

RowSettler::RowSettler(const LoadPlan& plan, const Executor& executor, ForeignKeyCheck* keys)
    : plan_(plan), executor_(executor), keys_(keys),
      updated_(plan.policy.on_conflict == OnConflict::update ? make<UpdatedColumns>(plan, executor.relation())
                                                             : nullptr) {}

SingleRowTable& RowSettler::table_for(Relation relation) {
    Oid id = RelationGetRelid(relation);
    std::size_t place = std::partition_point(tables_.begin(), tables_.end(),
                                             [&](const SingleRowTable* table) {
                                                 return RelationGetRelid(table->relation()) < id;
                                             }) -
                        tables_.begin();
    if (place == tables_.size() || RelationGetRelid(tables_[place]->relation()) != id) {
        MemoryContext outer = MemoryContextSwitchTo(executor_.estate->es_query_cxt);
        tables_.push(make<SingleRowTable>(plan_, executor_, relation));
        std::rotate(tables_.begin() + place, tables_.end() - 1, tables_.end());
        if (plan_.route.sink != SinkKind::pages || tables_[place]->has_before_update_triggers() ||
            tables_[place]->is_referenced())
            hot_rows_.expect_unnoted_writes();
        MemoryContextSwitchTo(outer);
    }
    return *tables_[place];
}

void RowSettler::close() {
    for (SingleRowTable* table : tables_)
        table->close();
}

RowSettler::Attempt RowSettler::begin(SingleRowTable& table, TupleTableSlot* row, uint64 line,
                                      std::string_view text) {
    // Under SERIALIZABLE, the server reads a conflicting row with this snapshot to take a predicate lock on
    // it.
    executor_.estate->es_snapshot = GetActiveSnapshot();
    row->tts_tableOid = RelationGetRelid(table.relation());
    return {table, plan_.route.find_leaf(row->tts_tableOid), row, line, text, table.vetter.may_refuse(row)};
}

void RowSettler::end(const Attempt& at, const std::optional<Fate>& fate) {
    if (fate && fate->change)
        hot_rows_.note(at.table, fate->change->row, fate->is_hot);
    ExecClearTuple(at.table.existing);
    if (fate && fate->change && ItemPointerIsValid(&fate->change->old_row))
        counts_.updated++;
    else if (fate && fate->is_unchanged)
        counts_.unchanged++;
}

UpdateList RowSettler::assignments_for(const Attempt& at) {
    return {updated_->of_row(at.line, at.text), at.table.attribute_of_target};
}

Fate RowSettler::settle(SingleRowTable& table, TupleTableSlot* row, uint64 line, std::string_view text) {
    const Attempt at = begin(table, row, line, text);
    for (;;) {
        CHECK_FOR_INTERRUPTS();
        if (std::optional<Fate> fate = attempt(at)) {
            end(at, fate);
            return *fate;
        }
    }
}

template <class Write>
std::optional<Fate> RowSettler::guard(const Attempt& at, bool needed, Write write) {
    if (!needed || !plan_.policy.rejects_rows || plan_.route.sink == SinkKind::rows)
        return write();

    std::optional<Fate> fate;
    at.table.release_pins();
    ErrorData* error = try_in_subtransaction([&] {
        fate = write();
        at.table.release_pins();
    });
    if (error == nullptr)
        return fate;
    at.table.forget_pins();
    if (!is_rejectable(*error))
        ReThrowError(error);
    return Fate{.reject = reject_for(*error)};
}

std::optional<Fate> RowSettler::attempt(const Attempt& at) {
    return guard(at, at.is_doubtful, [&] {
        ItemPointerData existing;
        if (plan_.policy.on_conflict != OnConflict::none &&
            (hot_rows_.find(at.table, InvalidOid, at.row, &existing) ||
             versions::find_conflict(at.table.info, at.row, executor_.estate, at.table.arbiters, &existing)))
            return resolve_conflict(at, existing);
        return insert_unless_refused(at);
    });
}

std::optional<Fate> RowSettler::update_found(SingleRowTable& table, const LeaderRow& found,
                                             std::string_view text, VersionEntries& entries) {
    const Attempt at = begin(table, table.proposed, found.line, text);
    std::optional<Fate> fate;
    if (table.has_before_update_triggers() ||
        (plan_.policy.rejects_rows && (at.is_doubtful || table.update_needs_guard()))) {
        fate = guard(at, at.is_doubtful, [&] { return resolve_conflict(at, found.existing); });
    } else {
        const UpdateList assignments =
            found.likeness == Likeness::replaces ? UpdateList{} : assignments_for(at);
        if (std::optional<RowChange> change = update_found_row(table, executor_, found, assignments, entries))
            fate = Fate{.change = change};
    }
    end(at, fate);
    return fate;
}

std::optional<Fate> RowSettler::resolve_conflict(const Attempt& at, ItemPointerData existing) {
    if (plan_.policy.on_conflict == OnConflict::ignore) {
        check_conflict_is_visible(at.table, existing);
        return Fate{};
    }
    return guard(at, at.table.update_needs_guard(), [&]() -> std::optional<Fate> {
        if (!lock_conflicting_row(at.table, executor_.estate, existing))
            return std::nullopt;
        const UpdateList assignments = assignments_for(at);
        if (plan_.policy.skips_unchanged && assignments.change_nothing(at.table.existing, at.row))
            return Fate{.is_unchanged = true};
        const bool is_hot = is_own_update(at.table.existing);
        return Fate{.change = update_locked_row(at.table, executor_, at.row, assignments, hot_rows_),
                    .is_hot = is_hot};
    });
}

std::optional<Reject> RowSettler::find_violated_index(const Attempt& at) const {
    ListCell* cell = nullptr;
    foreach (cell, at.table.immediate_indexes) {
        Oid index = lfirst_oid(cell);
        bool is_arbiter = plan_.policy.on_conflict != OnConflict::none &&
                          (at.table.arbiters == NIL || list_member_oid(at.table.arbiters, index));
        ItemPointerData existing;
        if (!is_arbiter && (hot_rows_.find(at.table, index, at.row, &existing) ||
                            versions::find_conflict(at.table.info, at.row, executor_.estate,
                                                    lappend_oid(NIL, index), &existing)))
            return violation_of_index(index, *at.table.info);
    }
    return std::nullopt;
}

std::optional<Fate> RowSettler::insert_unless_refused(const Attempt& at) {
    bool foresees = plan_.policy.rejects_rows && !at.is_doubtful;
    if (std::optional<Reject> reject = foresees ? find_violated_index(at) : std::nullopt)
        return Fate{.reject = reject};

    // Only its trigger knows whether a deferrable key is deferred now. Triggers run in the order of the keys.
    List* needless_triggers = NIL;
    bool has_open_key = at.table.insertion_needs_guard() || at.leaf == nullptr || at.leaf->has_unplanned_keys;
    for (const ForeignKeyPlan& key :
         at.leaf != nullptr ? plan_.route.foreign_keys_of(*at.leaf) : std::span<ForeignKeyPlan>()) {
        if (!keys_->lacks_parent(key, at.row))
            needless_triggers = lappend_oid(needless_triggers, key.trigger);
        else if (foresees && !key.deferrable && !has_open_key)
            return Fate{.reject = violation_of_foreign_key(key, at.table.relation())};
        else
            has_open_key = true;
    }

    bool guarded =
        plan_.policy.rejects_rows && (has_open_key || may_be_too_large(at.table.relation(), at.row));
    return guard(at, guarded && !at.is_doubtful,
                 [&] { return insert(at, needless_triggers, guarded || at.is_doubtful); });
}

// A speculative insertion yields to a row that another transaction has inserted since we looked. Without a
// guard it must do so in every index, for the next attempt to reject the row.
std::optional<Fate> RowSettler::insert(const Attempt& at, List* needless_triggers, bool guarded) {
    Relation table = at.table.relation();
    CommandId command = GetCurrentCommandId(true);
    List* rechecks = NIL;

    if (at.table.immediate_indexes == NIL || (guarded && plan_.policy.on_conflict == OnConflict::none)) {
        table_tuple_insert(table, at.row, command, 0, nullptr);
        rechecks = versions::insert_index_entries(at.table.info, at.row, executor_.estate);
    } else {
        TransactionId transaction = GetCurrentTransactionId();
        uint32 token = SpeculativeInsertionLockAcquire(transaction);
        table_tuple_insert_speculative(table, at.row, command, 0, nullptr, token);
        bool conflicts = false;
        List* yielding = plan_.policy.rejects_rows && !guarded ? NIL : at.table.arbiters;
        rechecks =
            versions::insert_index_entries(at.table.info, at.row, executor_.estate, &conflicts, yielding);
        table_tuple_complete_speculative(table, at.row, token, !conflicts);
        SpeculativeInsertionLockRelease(transaction);
        if (conflicts)
            return std::nullopt;
    }

    RowChange change{at.row->tts_tid, {}};
    ItemPointerSetInvalid(&change.old_row);
    at.table.check_constraints(at.row, change, rechecks, needless_triggers);
    return Fate{.change = change};
}

} // namespace parallel_copy
