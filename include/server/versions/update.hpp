// Where PostgreSQL 15 to 18 differ in finding and updating a conflicting row.
#pragma once

#include "server/versions/common.hpp"

extern "C" {
#include "access/tableam.h"
#include "access/tupconvert.h"
#include "commands/trigger.h"
}

namespace parallel_copy::versions {

// Later versions make the map when they need it.
inline void prepare_root_to_leaf_map([[maybe_unused]] ResultRelInfo* leaf) {
#if PG_VERSION_NUM < 160000
    leaf->ri_RootToPartitionMap =
        convert_tuples_by_name(RelationGetDescr(leaf->ri_RootResultRelInfo->ri_RelationDesc),
                               RelationGetDescr(leaf->ri_RelationDesc));
#endif
}

// For each column of "to", its number in "from".
inline AttrMap* match_by_name(TupleDesc from, TupleDesc to) {
#if PG_VERSION_NUM >= 160000
    return build_attrmap_by_name(from, to, false);
#else
    return build_attrmap_by_name(from, to);
#endif
}

// Waits for transactions that hold the key. No indexes stand for all.
inline bool find_conflict(ResultRelInfo* table, TupleTableSlot* row, EState* estate, List* indexes,
                          ItemPointer existing) {
#if PG_VERSION_NUM >= 180000
    ItemPointerData no_row;
    ItemPointerSetInvalid(&no_row);
    return !ExecCheckIndexConstraints(table, row, estate, existing, &no_row, indexes);
#else
    return !ExecCheckIndexConstraints(table, row, estate, existing, indexes);
#endif
}

inline IndexScanDesc begin_index_scan(Relation table, Relation index, Snapshot snapshot, int key_count) {
#if PG_VERSION_NUM >= 180000
    return index_beginscan(table, index, snapshot, nullptr, key_count, 0);
#else
    return index_beginscan(table, index, snapshot, key_count, 0);
#endif
}

// The old row is locked, so the state for rechecking a newer version is never used.
inline bool run_before_update_triggers(EState* estate, ResultRelInfo* table, ItemPointer old_row,
                                       TupleTableSlot* row) {
    EPQState unused{};
#if PG_VERSION_NUM >= 180000
    return ExecBRUpdateTriggers(estate, &unused, table, old_row, nullptr, row, nullptr, nullptr, false);
#elif PG_VERSION_NUM >= 160000
    return ExecBRUpdateTriggers(estate, &unused, table, old_row, nullptr, row, nullptr, nullptr);
#else
    return ExecBRUpdateTriggers(estate, &unused, table, old_row, nullptr, row, nullptr);
#endif
}

// The indexes in which a new version of a row needs entries.
enum class NewEntries : uint8 { none, summarizing, all };

// Writes the new version. Returns nothing if the old one has been changed.
inline std::optional<NewEntries> update_row(Relation table, EState* estate, ItemPointer old_row,
                                            TupleTableSlot* row) {
    TM_FailureData failure{};
    LockTupleMode mode{};
#if PG_VERSION_NUM >= 160000
    TU_UpdateIndexes indexes = TU_None;
#else
    bool indexes = false;
#endif
    if (table_tuple_update(table, old_row, row, estate->es_output_cid, estate->es_snapshot, InvalidSnapshot,
                           true, &failure, &mode, &indexes) != TM_Ok)
        return std::nullopt;
#if PG_VERSION_NUM >= 160000
    if (indexes == TU_Summarizing)
        return NewEntries::summarizing;
    return indexes == TU_All ? NewEntries::all : NewEntries::none;
#else
    return indexes ? NewEntries::all : NewEntries::none;
#endif
}

// Returns the indexes to recheck.
inline List* index_updated_row(ResultRelInfo* table, EState* estate, TupleTableSlot* row,
                               NewEntries entries) {
    if (entries == NewEntries::none)
        return NIL;
#if PG_VERSION_NUM >= 160000
    return ExecInsertIndexTuples(table, row, estate, true, false, nullptr, NIL,
                                 entries == NewEntries::summarizing);
#else
    return ExecInsertIndexTuples(table, row, estate, true, false, nullptr, NIL);
#endif
}

} // namespace parallel_copy::versions
