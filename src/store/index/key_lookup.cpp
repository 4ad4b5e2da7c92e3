#include "store/index/key_lookup.hpp"

#include "server/versions/update.hpp"

extern "C" {
#include "storage/lmgr.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {

KeyLookup::KeyLookup(Relation table, const OpenIndex& index, Snapshot snapshot)
    : count_(index.info->ii_NumIndexKeyAttrs),
      scan_(versions::begin_index_scan(table, index.relation, snapshot, count_)),
      found_(table_slot_create(table, nullptr)) {
    for (int i = 0; i < count_; i++)
        ScanKeyEntryInitialize(&keys_[i], 0, static_cast<AttrNumber>(i + 1), index.info->ii_UniqueStrats[i],
                               InvalidOid, index.relation->rd_indcollation[i], index.info->ii_UniqueProcs[i],
                               0);
}

void KeyLookup::close() {
    ExecDropSingleTupleTableSlot(found_);
    index_endscan(scan_);
}

TupleTableSlot* KeyLookup::find(const IndexValues& key) {
    if (!index()->rd_index->indnullsnotdistinct &&
        std::any_of(key.nulls.begin(), key.nulls.begin() + count_, std::identity()))
        return nullptr;
    for (int i = 0; i < count_; i++) {
        keys_[i].sk_argument = key.values[i];
        keys_[i].sk_flags = key.nulls[i] ? SK_ISNULL | SK_SEARCHNULL : 0;
    }

    // The scan keeps what it allocates.
    MemoryContext outer = MemoryContextSwitchTo(context_);
    index_rescan(scan_, keys_.data(), count_, nullptr, 0);
    bool found = index_getnext_slot(scan_, ForwardScanDirection, found_);
    MemoryContextSwitchTo(outer);
    return found ? found_ : nullptr;
}

KeyHolder find_holder(Relation table, const OpenIndex& index, const IndexValues& key) {
    SnapshotData dirty{};
    InitDirtySnapshot(dirty);
    KeyLookup lookup(table, index, &dirty);
    KeyHolder holder{};
    if (TupleTableSlot* row = lookup.find(key))
        holder = {row->tts_tid, TransactionIdIsValid(dirty.xmin) ? dirty.xmin : dirty.xmax,
                  dirty.speculativeToken};
    lookup.close();
    return holder;
}

KeyHolder find_holder(Relation table, const OpenIndex& index, IndexTuple entry) {
    IndexValues key;
    index_deform_tuple(entry, RelationGetDescr(index.relation), key.values.data(), key.nulls.data());
    return find_holder(table, index, key);
}

bool key_is_taken(Relation table, const OpenIndex& index, IndexTuple entry) {
    for (;;) {
        KeyHolder holder = find_holder(table, index, entry);
        if (!holder.is_in_doubt())
            return holder.exists();
        if (holder.speculative_token != 0)
            SpeculativeInsertionWait(holder.writer, holder.speculative_token);
        else
            XactLockTableWait(holder.writer, table, &holder.row, XLTW_InsertIndexUnique);
    }
}

} // namespace parallel_copy
