#include "settle/version_entries.hpp"

#include "server/versions/btree.hpp"
#include "settle/hot_rows.hpp"
#include "settle/updated_columns.hpp"
#include "store/index/btree_filler.hpp"

extern "C" {
#include "catalog/pg_am.h"
}

namespace parallel_copy {
namespace {

// One that is only equal would make a foreign key look for the new version.
bool keeps_key(Relation index, TupleTableSlot* existing, TupleTableSlot* row) {
    const std::span<const int16> columns(index->rd_index->indkey.values, index->rd_index->indnkeyatts);
    return std::ranges::all_of(columns, [&](AttrNumber attribute) {
        slot_getsomeattrs(existing, attribute);
        slot_getsomeattrs(row, attribute);
        return is_same_value(existing, row, attribute - 1);
    });
}

} // namespace

// Any row may conflict in a second unique index, so the entries of such a table cannot wait.
VersionEntries::Leaf& VersionEntries::open(uint32 leaf, const SingleRowTable& table) {
    if (leaves_[leaf] != nullptr)
        return *leaves_[leaf];
    MemoryContext outer = MemoryContextSwitchTo(context_);
    auto* opened = make<Leaf>(Leaf{make_span<Index*>(table.info->ri_NumIndices), nullptr});
    for (int i = 0; table.has_one_key() && i < table.info->ri_NumIndices; i++) {
        Relation index = table.info->ri_IndexRelationDescs[i];
        if (index->rd_rel->relam != BTREE_AM_OID || !table.info->ri_IndexRelationInfo[i]->ii_ReadyForInserts)
            continue;
        opened->indexes[i] = indexes_.push(make<Index>(Index{table.relation(), index, {index, false}, {}}));
        if (list_member_oid(table.arbiters, RelationGetRelid(index)))
            opened->key = opened->indexes[i];
    }
    MemoryContextSwitchTo(outer);
    return *(leaves_[leaf] = opened);
}

List* VersionEntries::add(uint32 leaf, SingleRowTable& table, EState* estate, TupleTableSlot* row) {
    const Leaf& lists = open(leaf, table);
    if (lists.key == nullptr || !keeps_key(lists.key->index, table.existing, row))
        return index_new_version(table, estate, row);

    for (int i = 0; i < table.info->ri_NumIndices; i++) {
        const OpenIndex index = table.index(i);
        IndexValues key;
        if (lists.indexes[i] == nullptr)
            index_by_executor(table, index, estate, row);
        else if (index.evaluate(row, estate, key) && !gather(*lists.indexes[i], key, row->tts_tid))
            index.insert(key, &row->tts_tid, table.relation(), UNIQUE_CHECK_NO);
    }
    // With the room that growing and sorting the lists takes.
    if (tuples_.bytes_in_use() + count_ * sizeof(SortKey) * 3 > std::size_t{1024} * maintenance_work_mem)
        flush();
    return NIL;
}

// Returns false for a key that is too large, whose error is the server's to raise.
bool VersionEntries::gather(Index& index, IndexValues& key, ItemPointerData row) {
    static const std::size_t largest = versions::max_btree_item_size();
    IndexTuple formed = index_form_tuple(RelationGetDescr(index.index), key.values.data(), key.nulls.data());
    const std::size_t size = IndexTupleSize(formed);
    if (size > largest)
        return false;
    formed->t_tid = row;
    auto* tuple = static_cast<IndexTuple>(std::memcpy(tuples_.allocate(size), formed, size));
    bool null = false;
    const Datum first = index_getattr(tuple, 1, RelationGetDescr(index.index), &null);
    index.keys.push({index.order.prefix_of(first, null), tuple});
    count_++;
    return true;
}

void VersionEntries::flush(Index& index) {
    if (index.keys.empty())
        return;
    MemoryContext outer = MemoryContextSwitchTo(flush_memory_);
    Array<SortKey> scratch;
    index.order.sort(index.keys.span(), scratch);
    BtreeFiller filler(index.table, index.index, index.order);
    filler.insert(index.keys.span());
    filler.close();
    index.keys.release();
    MemoryContextSwitchTo(outer);
    MemoryContextReset(flush_memory_);
}

void VersionEntries::flush_key(uint32 leaf) {
    if (leaves_[leaf] != nullptr && leaves_[leaf]->key != nullptr)
        flush(*leaves_[leaf]->key);
}

void VersionEntries::flush() {
    for (Index* index : indexes_)
        flush(*index);
    tuples_.reset(0);
    count_ = 0;
}

} // namespace parallel_copy
