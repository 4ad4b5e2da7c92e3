#include "settle/hot_rows.hpp"

#include "server/versions/update.hpp"

extern "C" {
#include "access/nbtree.h"
#include "access/sysattr.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "common/hashfn.h"
#include "optimizer/optimizer.h"
#include "utils/datum.h"
#include "utils/snapmgr.h"
#include "utils/typcache.h"
}

namespace parallel_copy {
namespace {

// Whether the index is sure to have one live row at most for a key.
bool is_strictly_unique(const OpenIndex& index) {
    const FormData_pg_index& definition = *index.relation->rd_index;
    return definition.indisunique && definition.indimmediate && definition.indisvalid &&
           index.relation->rd_rel->relam == BTREE_AM_OID;
}

bool has_plain_key(const OpenIndex& index) {
    return is_strictly_unique(index) && index.info->ii_Expressions == NIL && index.info->ii_Predicate == NIL;
}

std::optional<OpenIndex> find_plain_key(const SingleRowTable& table, Oid id) {
    for (int i = 0; i < table.info->ri_NumIndices; i++) {
        OpenIndex index = table.index(i);
        if (RelationGetRelid(index.relation) == id && has_plain_key(index))
            return index;
    }
    return std::nullopt;
}

bool expressions_get_same_values(const IndexInfo& index, TupleTableSlot* a, TupleTableSlot* b) {
    Bitmapset* columns = nullptr;
    pull_varattnos(reinterpret_cast<Node*>(index.ii_Expressions), 1, &columns);
    pull_varattnos(reinterpret_cast<Node*>(index.ii_Predicate), 1, &columns);
    for (int member = -1; (member = bms_next_member(columns, member)) >= 0;) {
        int i = member + FirstLowInvalidHeapAttributeNumber - 1;
        if (i < 0 || a->tts_isnull[i] != b->tts_isnull[i])
            return false;
        Form_pg_attribute column = TupleDescAttr(a->tts_tupleDescriptor, i);
        if (!a->tts_isnull[i] &&
            !datum_image_eq(a->tts_values[i], b->tts_values[i], column->attbyval, column->attlen))
            return false;
    }
    return true;
}

// It may miss that expressions give the same for different values.
bool have_same_key(const OpenIndex& index, TupleTableSlot* a, TupleTableSlot* b) {
    slot_getallattrs(a);
    slot_getallattrs(b);
    for (int key = 0; key < index.info->ii_NumIndexKeyAttrs; key++) {
        int i = index.info->ii_IndexAttrNumbers[key] - 1;
        if (i < 0)
            continue;
        bool is_equal = a->tts_isnull[i] || b->tts_isnull[i]
                            ? a->tts_isnull[i] == b->tts_isnull[i] && index.info->ii_NullsNotDistinct
                            : DatumGetBool(OidFunctionCall2Coll(index.info->ii_UniqueProcs[key],
                                                                index.relation->rd_indcollation[key],
                                                                a->tts_values[i], b->tts_values[i]));
        if (!is_equal)
            return false;
    }
    return expressions_get_same_values(*index.info, a, b);
}

// A type's own function also gives one hash for the spellings of a key, such as 1.0 and 1. Those of arrays
// and records could fail for their elements, but then the type cache offers none.
uint32 hash_key(const OpenIndex& index, TupleTableSlot* row) {
    slot_getallattrs(row);
    uint32 hash = murmurhash32(RelationGetRelid(index.relation));
    for (int key = 0; key < index.info->ii_NumIndexKeyAttrs; key++) {
        int i = index.info->ii_IndexAttrNumbers[key] - 1;
        if (row->tts_isnull[i])
            continue;
        Form_pg_attribute column = TupleDescAttr(row->tts_tupleDescriptor, i);
        FmgrInfo* function = &lookup_type_cache(column->atttypid, TYPECACHE_HASH_PROC_FINFO)->hash_proc_finfo;
        hash =
            hash_combine(hash, OidIsValid(function->fn_oid)
                                   ? DatumGetUInt32(FunctionCall1Coll(
                                         function, index.relation->rd_indcollation[key], row->tts_values[i]))
                                   : datum_image_hash(row->tts_values[i], column->attbyval, column->attlen));
    }
    return hash;
}

} // namespace

bool is_own_update(TupleTableSlot* row) {
    if (!TTS_IS_BUFFERTUPLE(row))
        return false;
    HeapTupleHeader header = ExecFetchSlotHeapTuple(row, false, nullptr)->t_data;
    return (header->t_infomask & HEAP_UPDATED) != 0 &&
           TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetRawXmin(header));
}

// Since it was noted, the version may have been rolled back and its place reused.
bool HotRows::fetch_last_holder(const SingleRowTable& table, const OpenIndex& index, TupleTableSlot* row,
                                TupleTableSlot* holder) const {
    uint32 hash = hash_key(index, row);
    const auto* entry = static_cast<Entry*>(hash_search(entries_, &hash, HASH_FIND, nullptr));
    if (entry == nullptr || entry->table != RelationGetRelid(table.relation()))
        return false;
    ItemPointerData version = entry->version;
    return table_tuple_fetch_row_version(table.relation(), &version, SnapshotAny, holder) &&
           is_own_update(holder) && have_same_key(index, holder, row);
}

// The server looks in the first arbiter first.
bool HotRows::find(SingleRowTable& table, Oid index, TupleTableSlot* proposed, ItemPointer existing) const {
    if (entries_ == nullptr)
        return false;
    if (!OidIsValid(index) && table.arbiters != NIL)
        index = linitial_oid(table.arbiters);
    std::optional<OpenIndex> key = find_plain_key(table, index);
    bool conflicts = key && fetch_last_holder(table, *key, proposed, table.existing) &&
                     table_tuple_satisfies_snapshot(table.relation(), table.existing, SnapshotSelf);
    *existing = table.existing->tts_tid;
    ExecClearTuple(table.existing);
    return conflicts;
}

// Any later holder would have replaced the entry, provided that equal keys have one hash.
bool HotRows::has_freed_key(SingleRowTable& table, const OpenIndex& index, TupleTableSlot* row) const {
    if (entries_ == nullptr || !hears_of_all_ || table.has_one_key() || !has_plain_key(index))
        return false;
    TupleTableSlot* holder = table.info->ri_TrigOldSlot;
    bool is_free = fetch_last_holder(table, index, row, holder) &&
                   !table_tuple_satisfies_snapshot(table.relation(), holder, SnapshotSelf) &&
                   _bt_allequalimage(index.relation, false);
    ExecClearTuple(holder);
    return is_free;
}

void HotRows::note(SingleRowTable& table, ItemPointerData version, bool is_hot) {
    // Only has_freed_key() cannot tell an outdated entry.
    if (!is_hot && (entries_ == nullptr || table.has_one_key()))
        return;
    if (!table_tuple_fetch_row_version(table.relation(), &version, SnapshotAny, table.existing))
        elog(ERROR, "failed to fetch a loaded row of \"%s\"", RelationGetRelationName(table.relation()));
    make_room();
    for (int i = 0; i < table.info->ri_NumIndices; i++) {
        if (!has_plain_key(table.index(i)))
            continue;
        uint32 hash = hash_key(table.index(i), table.existing);
        if (is_hot)
            *static_cast<Entry*>(hash_search(entries_, &hash, HASH_ENTER, nullptr)) = {
                hash, RelationGetRelid(table.relation()), version};
        else
            hash_search(entries_, &hash, HASH_REMOVE, nullptr);
    }
}

void HotRows::forget() {
    if (entries_ != nullptr)
        hash_destroy(std::exchange(entries_, nullptr));
}

void HotRows::make_room() {
    constexpr int64 bytes_for_an_entry = 48;
    if (entries_ != nullptr &&
        hash_get_num_entries(entries_) * bytes_for_an_entry > int64{maintenance_work_mem} * 1024)
        forget();
    if (entries_ == nullptr) {
        constexpr long first_size = 256;
        HASHCTL layout{};
        layout.keysize = sizeof(Entry::hash);
        layout.entrysize = sizeof(Entry);
        layout.hcxt = context_;
        entries_ =
            hash_create("parallel_copy hot rows", first_size, &layout, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
    }
}

// The executor is shown a table with one index at a time, so that errors come in its order.
List* index_by_executor(const SingleRowTable& table, OpenIndex index, EState* estate, TupleTableSlot* row) {
    ResultRelInfo single = *table.info;
    single.ri_NumIndices = 1;
    single.ri_IndexRelationDescs = &index.relation;
    single.ri_IndexRelationInfo = &index.info;
    return versions::index_updated_row(&single, estate, row, versions::NewEntries::all);
}

List* index_new_version(SingleRowTable& table, EState* estate, TupleTableSlot* row, const HotRows* hot_rows) {
    List* rechecks = NIL;
    for (int i = 0; i < table.info->ri_NumIndices; i++) {
        OpenIndex index = table.index(i);
        if (is_strictly_unique(index) &&
            (have_same_key(index, table.existing, row) ||
             (hot_rows != nullptr && hot_rows->has_freed_key(table, index, row)))) {
            if (IndexValues key{}; index.evaluate(row, estate, key))
                index.insert(key, &row->tts_tid, table.relation(), UNIQUE_CHECK_NO);
            continue;
        }
        rechecks = list_concat(rechecks, index_by_executor(table, index, estate, row));
    }
    return rechecks;
}

} // namespace parallel_copy
