#include "store/index/key_lookup.hpp"

#include "server/versions/update.hpp"
#include "store/index/gallop.hpp"

extern "C" {
#include "access/nbtree.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

// Enough to get over the end of a page, and over a few keys that are new.
constexpr int misses_in_ordered_keys = 4;

// Puts the rows of the key's entries at or after "place" in "rows", as far as they fit, and returns how many.
std::size_t list_rows(Relation index, Page page, BTScanInsert key, OffsetNumber& place,
                      std::span<ItemPointerData> rows) {
    const BTPageOpaqueData* links = BTPageGetOpaque(page);
    if (!P_ISLEAF(links) || P_IGNORE(links))
        return 0;
    const std::size_t end = PageGetMaxOffsetNumber(page) + 1;
    auto compare = [&](std::size_t offset) { return _bt_compare(index, key, page, offset); };
    const std::size_t start = std::min<std::size_t>(std::max(place, P_FIRSTDATAKEY(links)), end);

    std::size_t count = 0;
    for (std::size_t offset = gallop(start, end, [&](std::size_t other) { return compare(other) > 0; });
         offset < end && count < rows.size() && compare(offset) == 0; offset++) {
        place = offset + 1;
        const auto* id = PageGetItemId(page, offset);
        if (ItemIdIsDead(id))
            continue;
        auto* entry = reinterpret_cast<IndexTuple>(static_cast<char*>(page) + ItemIdGetOffset(id));
        if (!BTreeTupleIsPosting(entry))
            rows[count++] = entry->t_tid;
        for (int i = 0; BTreeTupleIsPosting(entry) && i < BTreeTupleGetNPosting(entry) && count < rows.size();
             i++)
            rows[count++] = *BTreeTupleGetPostingN(entry, i);
    }
    return count;
}

} // namespace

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
    if (BufferIsValid(pinned_leaf_))
        ReleaseBuffer(pinned_leaf_);
    if (search_ != nullptr)
        pfree(search_);
}

TupleTableSlot* KeyLookup::find(const IndexValues& key) {
    const bool has_null = std::any_of(key.nulls.begin(), key.nulls.begin() + count_, std::identity());
    if (has_null && !index()->rd_index->indnullsnotdistinct)
        return nullptr;
    if (misses_allowed_ > 0 && !has_null) {
        if (find_nearby(key)) {
            misses_allowed_ = misses_in_ordered_keys;
            return found_;
        }
        misses_allowed_--;
    }
    for (int i = 0; i < count_; i++) {
        keys_[i].sk_argument = key.values[i];
        keys_[i].sk_flags = key.nulls[i] ? SK_ISNULL | SK_SEARCHNULL : 0;
    }

    // The scan keeps what it allocates.
    MemoryContext outer = MemoryContextSwitchTo(context_);
    index_rescan(scan_, keys_.data(), count_, nullptr, 0);
    bool found = index_getnext_slot(scan_, ForwardScanDirection, found_);
    MemoryContextSwitchTo(outer);
    if (!found)
        return nullptr;
    note_place();
    return found_;
}

void KeyLookup::note_place() {
    const BTScanPosData& position = static_cast<BTScanOpaque>(scan_->opaque)->currPos;
    // Only with such a snapshot may a row be fetched after its entry's page is let go.
    if (!BTScanPosIsValid(position) || scan_->xs_snapshot->snapshot_type != SNAPSHOT_MVCC)
        return;
    const OffsetNumber place = position.items[position.itemIndex].indexOffset + 1;
    if (position.currPage == leaf_ && place > place_)
        misses_allowed_ = misses_in_ordered_keys;
    leaf_ = position.currPage;
    place_ = place;
}

// A snapshot sees one row at most for a key, so one that is found here is the answer. A miss proves nothing.
bool KeyLookup::find_nearby(const IndexValues& key) {
    if (search_ == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        search_ = _bt_mkscankey(index(), nullptr);
        _bt_metaversion(index(), &search_->heapkeyspace, &search_->allequalimage);
        search_->keysz = count_;
        MemoryContextSwitchTo(outer);
    }
    for (int i = 0; i < count_; i++) {
        search_->scankeys[i].sk_flags &= ~SK_ISNULL;
        search_->scankeys[i].sk_argument = key.values[i];
    }

    constexpr std::size_t most_versions = 8;
    std::array<ItemPointerData, most_versions> rows;
    pinned_leaf_ = ReleaseAndReadBuffer(pinned_leaf_, index(), leaf_);
    _bt_lockbuf(index(), pinned_leaf_, BT_READ);
    const std::size_t count = list_rows(index(), BufferGetPage(pinned_leaf_), search_, place_, rows);
    _bt_unlockbuf(index(), pinned_leaf_);

    return std::any_of(rows.begin(), rows.begin() + count, [&](ItemPointerData row) {
        bool has_more = false;
        return table_index_fetch_tuple(scan_->xs_heapfetch, &row, scan_->xs_snapshot, found_, &has_more,
                                       nullptr);
    });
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
