#include "finish/foreign_keys.hpp"

extern "C" {
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_constraint.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

constexpr const char* keys_relation = "parallel_copy_keys";
// With more, every row gets the server's trigger.
constexpr long max_missing_keys = 100'000;

std::size_t bytes_for_each_set(const Exchange& exchange) {
    constexpr std::size_t total = std::size_t{16} * 1024 * 1024;
    return total / std::max<std::size_t>(exchange.plan.key_set_count, 1);
}

TupleDesc describe_key(Oid table_id, const ForeignKeyPlan& key) {
    Relation table = table_open(table_id, NoLock);
    TupleDesc columns = CreateTemplateTupleDesc(key.column_count);
    for (AttrNumber i = 1; i <= key.column_count; i++) {
        // With its type's collation, as a parameter has, so that the parent's column decides.
        Oid type = TupleDescAttr(RelationGetDescr(table), key.columns[i - 1] - 1)->atttypid;
        TupleDescInitEntry(columns, i, psprintf("c%d", i), type, -1, 0);
    }
    table_close(table, NoLock);
    return columns;
}

struct Reference {
    Relation parent;
    std::array<AttrNumber, INDEX_MAX_KEYS> columns;
    std::array<Oid, INDEX_MAX_KEYS> operators;
};

Reference open_reference(Oid constraint) {
    HeapTuple tuple = SearchSysCacheCopy1(CONSTROID, ObjectIdGetDatum(constraint));
    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for constraint %u", constraint);
    Reference reference{};
    int count = 0;
    std::array<AttrNumber, INDEX_MAX_KEYS> child_columns{};
    DeconstructFkConstraintRow(tuple, &count, child_columns.data(), reference.columns.data(),
                               reference.operators.data(), nullptr, nullptr, nullptr, nullptr);
    reference.parent =
        table_open(reinterpret_cast<Form_pg_constraint>(GETSTRUCT(tuple))->confrelid, RowShareLock);
    return reference;
}

bool is_partitioned(Relation table) {
    return table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;
}

const char* query_for_missing_keys(const Reference& reference, TupleDesc key_columns) {
    Relation parent = reference.parent;
    StringInfoData query;
    initStringInfo(&query);
    appendStringInfo(&query, "SELECT k.* FROM %s k WHERE NOT EXISTS (SELECT FROM %s%s x", keys_relation,
                     is_partitioned(parent) ? "" : "ONLY ",
                     quote_qualified_identifier(get_namespace_name(RelationGetNamespace(parent)),
                                                RelationGetRelationName(parent)));
    for (int i = 0; i < key_columns->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(RelationGetDescr(parent), reference.columns[i] - 1);
        appendStringInfoString(&query, i == 0 ? " WHERE " : " AND ");
        generate_operator_clause(&query, psprintf("x.%s", quote_identifier(NameStr(column->attname))),
                                 column->atttypid, reference.operators[i], psprintf("k.c%d", i + 1),
                                 TupleDescAttr(key_columns, i)->atttypid);
    }
    appendStringInfoString(&query, " FOR KEY SHARE OF x)");
    return query.data;
}

// With the rights and snapshots that the server's own check uses.
void run_as_owner(Relation parent, const char* query) {
    Snapshot snapshot = InvalidSnapshot;
    Snapshot crosscheck = InvalidSnapshot;
    Oid user = InvalidOid;
    int security_context = 0;
    GetUserIdAndSecContext(&user, &security_context);
    SetUserIdAndSecContext(parent->rd_rel->relowner,
                           security_context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_NOFORCE_RLS);

    SPIPlanPtr plan = SPI_prepare(query, 0, nullptr);
    if (is_partitioned(parent) && IsolationUsesXactSnapshot()) {
        CommandCounterIncrement();
        snapshot = GetLatestSnapshot();
        crosscheck = GetTransactionSnapshot();
    }
    if (plan == nullptr || SPI_execute_snapshot(plan, nullptr, nullptr, snapshot, crosscheck, false, false,
                                                max_missing_keys) != SPI_OK_SELECT)
        elog(ERROR, "could not look up the keys of \"%s\"", RelationGetRelationName(parent));
    SetUserIdAndSecContext(user, security_context);
}

} // namespace

KeyReporter::KeyReporter(const Exchange& exchange, MessageSink& leader)
    : plan_(exchange.plan), leader_(leader), sent_(make_span<KeySet*>(plan_.key_set_count)) {
    for (KeySet*& set : sent_)
        set = make<KeySet>(bytes_for_each_set(exchange));
}

void KeyReporter::add(const LeafPlan& leaf, TupleTableSlot* row) {
    for (uint32 i = leaf.foreign_keys.first; i < leaf.foreign_keys.end; i++) {
        const ForeignKeyPlan& key = plan_.foreign_keys[i];
        if (serialize_foreign_key(row, key, key_) && sent_[key.key_set]->insert(key_.span()))
            leader_.send(Message::foreign_key, bytes_of(key.key_set), key_.span());
    }
}

ForeignKeyCheck::ForeignKeyCheck(const Exchange& exchange)
    : set_bytes_(bytes_for_each_set(exchange)), sets_(make_span<Set*>(exchange.plan.key_set_count)) {
    for (const LeafPlan& leaf : exchange.plan.leaves) {
        for (uint32 i = leaf.foreign_keys.first; i < leaf.foreign_keys.end; i++) {
            const ForeignKeyPlan& key = exchange.plan.foreign_keys[i];
            if (sets_[key.key_set] == nullptr)
                sets_[key.key_set] =
                    make<Set>(Set{key, describe_key(leaf.relation, key),
                                  tuplestore_begin_heap(false, false, work_mem), KeySet(set_bytes_)});
        }
    }
}

void ForeignKeyCheck::add_key(std::span<const char> message) {
    Set& set = *sets_[values_in<uint32>(message)[0]];
    std::span<const char> key = message.subspan(sizeof(uint32));
    if (!set.seen.insert(key))
        return;

    std::array<Datum, INDEX_MAX_KEYS> values{};
    std::array<bool, INDEX_MAX_KEYS> nulls{};
    char* next = const_cast<char*>(key.data());
    for (int i = 0; i < set.columns->natts; i++)
        values[i] = datumRestore(&next, &nulls[i]);
    tuplestore_putvalues(set.distinct, set.columns, values.data(), nulls.data());
}

void ForeignKeyCheck::look_up_parents() {
    for (Set* set : sets_) {
        if (tuplestore_tuple_count(set->distinct) > 0)
            look_up(*set);
        tuplestore_end(set->distinct);
    }
}

void ForeignKeyCheck::look_up(Set& set) {
    if (SPI_connect() != SPI_OK_CONNECT)
        elog(ERROR, "SPI_connect failed");

    EphemeralNamedRelationData keys{};
    keys.md.name = pstrdup(keys_relation);
    keys.md.tupdesc = set.columns;
    keys.md.enrtype = ENR_NAMED_TUPLESTORE;
    keys.md.enrtuples = 1; // The plan is the same for any number, and a high cost would only start the JIT.
    keys.reldata = set.distinct;
    if (SPI_register_relation(&keys) != SPI_OK_REL_REGISTER)
        elog(ERROR, "SPI_register_relation failed");

    Reference reference = open_reference(set.key.constraint);
    run_as_owner(reference.parent, query_for_missing_keys(reference, set.columns));
    if (SPI_processed > 0)
        keep_missing(set);
    table_close(reference.parent, RowShareLock);
    SPI_finish();
}

void ForeignKeyCheck::keep_missing(Set& set) {
    MemoryContext outer = MemoryContextSwitchTo(context_);
    set.missing = make<KeySet>(set_bytes_);
    MemoryContextSwitchTo(outer);

    std::array<AttrNumber, INDEX_MAX_KEYS> columns{};
    std::iota(columns.begin(), columns.end(), 1);
    TupleTableSlot* slot = MakeSingleTupleTableSlot(set.columns, &TTSOpsHeapTuple);
    for (HeapTuple row : std::span(SPI_tuptable->vals, SPI_processed)) {
        serialize_key(ExecStoreHeapTuple(row, slot, false), std::span(columns).first(set.columns->natts),
                      key_);
        set.missing->insert(key_.span());
    }
    ExecDropSingleTupleTableSlot(slot);
    set.missing_is_partial = SPI_processed == max_missing_keys || set.missing->has_forgotten();
}

bool ForeignKeyCheck::needs_trigger(const ForeignKeyPlan& key, TupleTableSlot* row) {
    const Set& set = *sets_[key.key_set];
    return set.missing != nullptr && serialize_foreign_key(row, key, key_) &&
           (set.missing_is_partial || set.missing->contains(key_.span()));
}

} // namespace parallel_copy
