#include "indexes/key_lookup.hpp"

#include "server/update_versions.hpp"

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
    if (std::any_of(key.nulls.begin(), key.nulls.begin() + count_, std::identity()))
        return nullptr;
    for (int i = 0; i < count_; i++)
        keys_[i].sk_argument = key.values[i];

    // The scan keeps what it allocates.
    MemoryContext outer = MemoryContextSwitchTo(context_);
    index_rescan(scan_, keys_.data(), count_, nullptr, 0);
    bool found = index_getnext_slot(scan_, ForwardScanDirection, found_);
    MemoryContextSwitchTo(outer);
    return found ? found_ : nullptr;
}

bool key_is_taken(Relation table, const OpenIndex& index, IndexTuple entry) {
    IndexValues key;
    index_deform_tuple(entry, RelationGetDescr(index.relation), key.values.data(), key.nulls.data());
    for (;;) {
        SnapshotData dirty{};
        InitDirtySnapshot(dirty);
        KeyLookup lookup(table, index, &dirty);
        TupleTableSlot* holder = lookup.find(key);
        ItemPointerData address = holder != nullptr ? holder->tts_tid : ItemPointerData{};
        lookup.close();

        TransactionId writer = TransactionIdIsValid(dirty.xmin) ? dirty.xmin : dirty.xmax;
        if (holder == nullptr || !TransactionIdIsValid(writer))
            return holder != nullptr;
        if (dirty.speculativeToken != 0)
            SpeculativeInsertionWait(writer, dirty.speculativeToken);
        else
            XactLockTableWait(writer, table, &address, XLTW_InsertIndexUnique);
    }
}

} // namespace parallel_copy
