// Where PostgreSQL 15 to 18 differ.
#pragma once

#include "server/postgres.hpp"

#include "pure/scan/syntax.hpp"

extern "C" {
#include "access/genam.h"
#include "catalog/index.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_constraint.h"
#include "commands/copy.h"
#include "commands/copyfrom_internal.h"
#include "optimizer/optimizer.h"
#include "parser/parse_node.h"
#include "pgstat.h"
#include "storage/fd.h"
#include "storage/lock.h"
#include "utils/formatting.h"
#include "utils/regproc.h"
#include "utils/tuplesort.h"
#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#endif
}

namespace parallel_copy::versions {

inline constexpr int major = PG_VERSION_NUM / 10000;
inline constexpr MarkerRules marker_rules = major >= 18 ? MarkerRules::from_18 : MarkerRules::before_18;
inline constexpr bool skipped_rows_evaluate_defaults = major >= 18;

inline bool parallelism_is_forced() {
#if PG_VERSION_NUM >= 160000
    return debug_parallel_query != DEBUG_PARALLEL_OFF;
#else
    return force_parallel_mode != FORCE_PARALLEL_OFF;
#endif
}

// The options that not every version has.
struct NewerOptions {
    const char* default_marker = nullptr;
    bool skip_bad_rows = false;
    bool report_each_skip = false;
    bool report_skip_count = true;
    int64 reject_limit = 0;
};

inline NewerOptions newer_options([[maybe_unused]] const CopyFormatOptions& given) {
    NewerOptions options;
#if PG_VERSION_NUM >= 160000
    options.default_marker = given.default_print;
#endif
#if PG_VERSION_NUM >= 170000
    options.skip_bad_rows = given.on_error != COPY_ON_ERROR_STOP;
    options.report_each_skip = given.log_verbosity == COPY_LOG_VERBOSITY_VERBOSE;
#endif
#if PG_VERSION_NUM >= 180000
    options.report_skip_count = given.log_verbosity != COPY_LOG_VERBOSITY_SILENT;
    options.reject_limit = given.reject_limit;
#endif
    return options;
}

// With "soft", returns false for bad input if the server and the function can do so.
inline bool call_input_function(FmgrInfo* function, char* text, Oid parameter, int32 typmod,
                                [[maybe_unused]] bool soft, Datum* result) {
#if PG_VERSION_NUM >= 160000
    ErrorSaveContext saved{};
    saved.type = T_ErrorSaveContext;
    return InputFunctionCallSafe(function, text, parameter, typmod,
                                 soft ? reinterpret_cast<Node*>(&saved) : nullptr, result);
#else
    *result = InputFunctionCall(function, text, parameter, typmod);
    return true;
#endif
}

// Returns nothing after a soft error, of which there are none before PostgreSQL 16.
inline std::optional<Datum> parse_datetime_strictly(text* value, text* pattern, [[maybe_unused]] bool soft,
                                                    Oid& type, int& zone) {
    int32 typmod = -1;
#if PG_VERSION_NUM >= 160000
    ErrorSaveContext saved{};
    saved.type = T_ErrorSaveContext;
    Datum result = parse_datetime(value, pattern, DEFAULT_COLLATION_OID, true, &type, &typmod, &zone,
                                  soft ? reinterpret_cast<Node*>(&saved) : nullptr);
    return saved.error_occurred ? std::nullopt : std::optional(result);
#else
    return parse_datetime(value, pattern, DEFAULT_COLLATION_OID, true, &type, &typmod, &zone, nullptr);
#endif
}

inline List* permission_infos([[maybe_unused]] CopyFromState copy) {
#if PG_VERSION_NUM >= 160000
    return copy->rteperminfos;
#else
    return NIL;
#endif
}

// Has the fields requiredPerms and insertedCols.
inline auto& needed_permissions(ParseNamespaceItem* table) {
#if PG_VERSION_NUM >= 160000
    return *table->p_perminfo;
#else
    return *table->p_rte;
#endif
}

inline auto& permissions_of_target(Query* query) {
    RangeTblEntry* table = list_nth_node(RangeTblEntry, query->rtable, query->resultRelation - 1);
#if PG_VERSION_NUM >= 160000
    return *list_nth_node(RTEPermissionInfo, query->rteperminfos, static_cast<int>(table->perminfoindex) - 1);
#else
    return *table;
#endif
}

inline MinimalTuple form_minimal_tuple(TupleDesc columns, Datum* values, bool* nulls) {
#if PG_VERSION_NUM >= 180000
    return heap_form_minimal_tuple(columns, values, nulls, 0);
#else
    return heap_form_minimal_tuple(columns, values, nulls);
#endif
}

inline bool is_enforced([[maybe_unused]] const ConstrCheck& check) {
#if PG_VERSION_NUM >= 180000
    return check.ccenforced;
#else
    return true;
#endif
}

inline void run_to_completion(QueryDesc* query) {
#if PG_VERSION_NUM >= 180000
    ExecutorRun(query, ForwardScanDirection, 0);
#else
    ExecutorRun(query, ForwardScanDirection, 0, true);
#endif
}

inline void check_permissions(const ParseState* parse) {
#if PG_VERSION_NUM >= 160000
    ExecCheckPermissions(parse->p_rtable, parse->p_rteperminfos, true);
#else
    ExecCheckRTPerms(parse->p_rtable, true);
#endif
}

inline void set_range_table(PlannedStmt* statement, const ParseState* parse) {
    statement->rtable = parse->p_rtable;
#if PG_VERSION_NUM >= 160000
    statement->permInfos = parse->p_rteperminfos;
#endif
}

inline void init_range_table(EState* estate, List* range_table, [[maybe_unused]] List* permissions) {
#if PG_VERSION_NUM >= 180000
    ExecInitRangeTable(estate, range_table, permissions, bms_make_singleton(1));
#elif PG_VERSION_NUM >= 160000
    ExecInitRangeTable(estate, range_table, permissions);
#else
    ExecInitRangeTable(estate, range_table);
#endif
}

inline void check_insert_target(ResultRelInfo* table) {
#if PG_VERSION_NUM >= 180000
    CheckValidResultRel(table, CMD_INSERT, ONCONFLICT_NONE, NIL);
#elif PG_VERSION_NUM >= 170000
    CheckValidResultRel(table, CMD_INSERT, NIL);
#else
    CheckValidResultRel(table, CMD_INSERT);
#endif
}

// For an INSERT, by column. Null until ExecComputeStoredGenerated() has run.
inline ExprState** generating_expressions(ResultRelInfo* table) {
#if PG_VERSION_NUM >= 160000
    return table->ri_GeneratedExprsI;
#else
    return table->ri_GeneratedExprs;
#endif
}

inline TupleConversionMap* root_to_leaf_map(ResultRelInfo* leaf, [[maybe_unused]] EState* estate) {
#if PG_VERSION_NUM >= 160000
    return ExecGetRootToChildMap(leaf, estate);
#else
    return leaf->ri_RootToPartitionMap;
#endif
}

// With "conflicts", a conflict in one of the "yielding" indexes sets that, and none stands for all.
inline List* insert_index_entries(ResultRelInfo* table, TupleTableSlot* row, EState* estate,
                                  bool* conflicts = nullptr, List* yielding = NIL) {
#if PG_VERSION_NUM >= 160000
    return ExecInsertIndexTuples(table, row, estate, false, conflicts != nullptr, conflicts, yielding, false);
#else
    return ExecInsertIndexTuples(table, row, estate, false, conflicts != nullptr, conflicts, yielding);
#endif
}

inline bool keeps_state_between_insertions([[maybe_unused]] Relation index) {
#if PG_VERSION_NUM >= 170000
    return index->rd_indam->aminsertcleanup != nullptr;
#else
    return false;
#endif
}

inline void end_index_insertions([[maybe_unused]] Relation index, [[maybe_unused]] IndexInfo* info) {
#if PG_VERSION_NUM >= 170000
    index_insert_cleanup(index, info);
#endif
}

// A transaction gives up its virtual id as it commits or aborts, before it releases its locks.
inline bool holder_has_ended(const LockInstanceData& lock) {
#if PG_VERSION_NUM >= 170000
    return !VirtualTransactionIdIsValid(lock.vxid);
#else
    return !LocalTransactionIdIsValid(lock.lxid);
#endif
}

inline List* parse_qualified_name(const char* text) {
#if PG_VERSION_NUM >= 160000
    return stringToQualifiedNameList(text, nullptr);
#else
    return stringToQualifiedNameList(text);
#endif
}

inline void rebuild_index(Oid index, char persistence) {
    ReindexParams parameters{};
#if PG_VERSION_NUM >= 170000
    reindex_index(nullptr, index, false, persistence, &parameters);
#else
    reindex_index(index, false, persistence, &parameters);
#endif
}

inline auto file_of(Relation table) {
#if PG_VERSION_NUM >= 160000
    return table->rd_locator;
#else
    return table->rd_node;
#endif
}

// Of the main fork's first segment.
inline char* path_of(Relation table) {
#if PG_VERSION_NUM >= 180000
    return pstrdup(relpath(RelationGetSmgr(table)->smgr_rlocator, MAIN_FORKNUM).str);
#elif PG_VERSION_NUM >= 160000
    return relpath(RelationGetSmgr(table)->smgr_rlocator, MAIN_FORKNUM);
#else
    return relpath(RelationGetSmgr(table)->smgr_rnode, MAIN_FORKNUM);
#endif
}

inline bool data_bypasses_kernel_cache() {
#if PG_VERSION_NUM >= 160000
    return (io_direct_flags & IO_DIRECT_DATA) != 0;
#else
    return false;
#endif
}

inline void count_written_pages(uint32 count) {
    pgBufferUsage.shared_blks_written += count;
#if PG_VERSION_NUM >= 180000
    pgstat_count_io_op(IOOBJECT_RELATION, IOCONTEXT_BULKWRITE, IOOP_WRITE, count, uint64{count} * BLCKSZ);
#elif PG_VERSION_NUM >= 160000
    pgstat_count_io_op_n(IOOBJECT_RELATION, IOCONTEXT_BULKWRITE, IOOP_WRITE, count);
#endif
}

// The subtransactions that first and last gave the table a new file.
inline std::pair<SubTransactionId, SubTransactionId> storage_subtransactions(Relation table) {
#if PG_VERSION_NUM >= 160000
    return {table->rd_firstRelfilelocatorSubid, table->rd_newRelfilelocatorSubid};
#else
    return {table->rd_firstRelfilenodeSubid, table->rd_newRelfilenodeSubid};
#endif
}

inline bool is_temporal([[maybe_unused]] const FormData_pg_constraint& foreign_key) {
#if PG_VERSION_NUM >= 180000
    return foreign_key.conperiod;
#else
    return false;
#endif
}

inline bool next_sorted_datum(Tuplesortstate* sort, Datum* value) {
    bool null = false;
#if PG_VERSION_NUM >= 160000
    return tuplesort_getdatum(sort, true, true, value, &null, nullptr);
#else
    return tuplesort_getdatum(sort, true, value, &null, nullptr);
#endif
}

} // namespace parallel_copy::versions
