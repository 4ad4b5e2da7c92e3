#include "settle/parent_query.hpp"

extern "C" {
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_constraint.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

constexpr const char* keys_relation = "parallel_copy_keys";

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

} // namespace

void ParentQuery::keep_plan(const char* query) {
    SPIPlanPtr plan = SPI_prepare(query, 0, nullptr);
    if (plan == nullptr || SPI_keepplan(plan) != 0)
        elog(ERROR, "could not prepare \"%s\"", query);
    plan_ = plan;
    cleanup_.func = [](void* kept) { SPI_freeplan(static_cast<SPIPlanPtr>(kept)); };
    cleanup_.arg = plan;
    MemoryContextRegisterResetCallback(context_, &cleanup_);
}

// With the rights and snapshots that the server's own check uses.
std::span<HeapTuple> ParentQuery::find_missing(Tuplestorestate* keys) {
    register_rows(keys_relation, key_columns_, keys);
    Reference reference = open_reference(constraint_);
    Oid user = InvalidOid;
    int security_context = 0;
    GetUserIdAndSecContext(&user, &security_context);
    SetUserIdAndSecContext(reference.parent->rd_rel->relowner,
                           security_context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_NOFORCE_RLS);
    if (plan_ == nullptr)
        keep_plan(query_for_missing_keys(reference, key_columns_));

    Snapshot snapshot = InvalidSnapshot;
    Snapshot crosscheck = InvalidSnapshot;
    if (is_partitioned(reference.parent) && IsolationUsesXactSnapshot()) {
        CommandCounterIncrement();
        snapshot = GetLatestSnapshot();
        crosscheck = GetTransactionSnapshot();
    }
    if (SPI_execute_snapshot(plan_, nullptr, nullptr, snapshot, crosscheck, false, false, max_missing) !=
        SPI_OK_SELECT)
        elog(ERROR, "could not look up the keys of \"%s\"", RelationGetRelationName(reference.parent));

    SetUserIdAndSecContext(user, security_context);
    table_close(reference.parent, RowShareLock);
    tuplestore_end(keys);
    return {SPI_tuptable->vals, SPI_processed};
}

} // namespace parallel_copy
