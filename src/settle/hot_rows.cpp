#include "settle/hot_rows.hpp"

#include "server/versions/update.hpp"

extern "C" {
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

OpenIndex index_at(const SingleRowTable& table, int number) {
    return {table.info->ri_IndexRelationDescs[number], table.info->ri_IndexRelationInfo[number]};
}

// Whether the index is sure to have one live row at most for a key.
bool is_strictly_unique(const OpenIndex& index) {
    const FormData_pg_index& definition = *index.relation->rd_index;
    return definition.indisunique && definition.indimmediate && definition.indisvalid &&
           index.relation->rd_rel->relam == BTREE_AM_OID;
}

// The one in which the server looks first. It has only plain columns.
std::optional<OpenIndex> first_arbiter(const SingleRowTable& table) {
    for (int i = 0; table.arbiters != NIL && i < table.info->ri_NumIndices; i++) {
        OpenIndex index = index_at(table, i);
        if (RelationGetRelid(index.relation) == linitial_oid(table.arbiters) && is_strictly_unique(index))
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

// Since it was noted, the version may have been replaced by a trigger, or rolled back and its place reused.
bool HotRows::find(SingleRowTable& table, TupleTableSlot* proposed, ItemPointer existing) const {
    std::optional<OpenIndex> arbiter = entries_ != nullptr ? first_arbiter(table) : std::nullopt;
    if (!arbiter)
        return false;
    uint32 hash = hash_key(*arbiter, proposed);
    const auto* entry = static_cast<Entry*>(hash_search(entries_, &hash, HASH_FIND, nullptr));
    if (entry == nullptr || entry->table != RelationGetRelid(table.relation()))
        return false;

    *existing = entry->version;
    bool conflicts =
        table_tuple_fetch_row_version(table.relation(), existing, SnapshotSelf, table.existing) &&
        is_own_update(table.existing) && have_same_key(*arbiter, table.existing, proposed);
    ExecClearTuple(table.existing);
    return conflicts;
}

void HotRows::note_update(const SingleRowTable& table, TupleTableSlot* proposed, ItemPointerData version) {
    std::optional<OpenIndex> arbiter = is_own_update(table.existing) ? first_arbiter(table) : std::nullopt;
    if (!arbiter)
        return;

    constexpr int64 bytes_for_an_entry = 48;
    if (entries_ != nullptr &&
        hash_get_num_entries(entries_) * bytes_for_an_entry > int64{maintenance_work_mem} * 1024)
        hash_destroy(std::exchange(entries_, nullptr));
    if (entries_ == nullptr) {
        constexpr long first_size = 256;
        HASHCTL layout{};
        layout.keysize = sizeof(Entry::hash);
        layout.entrysize = sizeof(Entry);
        layout.hcxt = context_;
        entries_ =
            hash_create("parallel_copy hot rows", first_size, &layout, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
    }
    uint32 hash = hash_key(*arbiter, proposed);
    *static_cast<Entry*>(hash_search(entries_, &hash, HASH_ENTER, nullptr)) = {
        hash, RelationGetRelid(table.relation()), version};
}

// The executor is shown a table with one index at a time, so that errors come in its order.
List* index_new_version(SingleRowTable& table, EState* estate, TupleTableSlot* row) {
    List* rechecks = NIL;
    for (int i = 0; i < table.info->ri_NumIndices; i++) {
        OpenIndex index = index_at(table, i);
        if (is_strictly_unique(index) && have_same_key(index, table.existing, row)) {
            if (IndexValues key{}; index.evaluate(row, estate, key))
                index.insert(key, &row->tts_tid, table.relation(), UNIQUE_CHECK_NO);
            continue;
        }
        ResultRelInfo single = *table.info;
        single.ri_NumIndices = 1;
        single.ri_IndexRelationDescs = &index.relation;
        single.ri_IndexRelationInfo = &index.info;
        rechecks = list_concat(rechecks,
                               versions::index_updated_row(&single, estate, row, versions::NewEntries::all));
    }
    return rechecks;
}

} // namespace parallel_copy
