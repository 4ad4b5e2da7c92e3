#include "store/index/leaf_splitter.hpp"

#include "server/bypass/btree_records.hpp"
#include "server/versions/btree.hpp"

extern "C" {
#include "storage/predicate.h"
}

namespace parallel_copy {
namespace {

void add_item(Page page, IndexTuple tuple, OffsetNumber offset = InvalidOffsetNumber) {
    if (PageAddItem(page, reinterpret_cast<Item>(tuple), IndexTupleSize(tuple), offset, false, false) ==
        InvalidOffsetNumber)
        elog(ERROR, "failed to add an item while splitting a leaf page");
}

// For a page whose right sibling begins with this tuple. A high key may need a row address of its own.
std::size_t room_for_high_key(IndexTuple tuple) {
    std::size_t key = BTreeTupleIsPosting(tuple) ? BTreeTupleGetPostingOffset(tuple) : IndexTupleSize(tuple);
    return key + MAXALIGN(sizeof(ItemPointerData)) + sizeof(ItemIdData);
}

std::size_t room_for(const BTDedupStateData& pending) {
    std::size_t addresses = pending.nhtids > 1 ? pending.nhtids * sizeof(ItemPointerData) : 0;
    return MAXALIGN(pending.basetupsize + addresses) + sizeof(ItemIdData);
}

// The server merges only what was on one page, and asserts that the space saved is less than that.
void add_pending(Page page, BTDedupStateData& pending) {
    pending.phystupsize = std::min<Size>(pending.phystupsize, BLCKSZ);
    _bt_dedup_finish_pending(page, &pending);
}

// The halves of a split are no root, and have no item marked as dead.
void begin_half(Page half, Page original) {
    _bt_pageinit(half, BLCKSZ);
    BTPageOpaque links = BTPageGetOpaque(half);
    *links = *BTPageGetOpaque(original);
    links->btpo_flags = BTP_LEAF;
    PageSetLSN(half, PageGetLSN(original));
}

} // namespace

LeafSplitter::LeafSplitter(Relation index, Relation table, bool can_deduplicate, bool is_last_round)
    : index_(index), table_(table), pages_(index, table),
      deduplicates_(can_deduplicate && BTGetDeduplicateItems(index)), is_last_round_(is_last_round),
      pending_(make<BTDedupStateData>()) {
    // The server's own limit, which leaves room to split any page.
    pending_->maxpostingsize = versions::max_btree_item_size() / 2;
    pending_->htids = static_cast<ItemPointer>(palloc(BLCKSZ));
}

bool LeafSplitter::can_share_key(const Entry& one, const Entry& other) const {
    if (!deduplicates_ ||
        (one.key != nullptr && other.key != nullptr && one.key->prefix != other.key->prefix))
        return false;
    return _bt_keep_natts_fast(index_, one.tuple, other.tuple) >
           IndexRelationGetNumberOfKeyAttributes(index_);
}

std::size_t LeafSplitter::packed_size(const SortKey& before, const SortKey& key) const {
    // An entry's addresses share its key. The largest keys leave no room for a second.
    std::size_t size = IndexTupleSize(key.tuple);
    std::size_t largest = MAXALIGN_DOWN(pending_->maxpostingsize);
    if (size + 2 * sizeof(ItemPointerData) > largest ||
        !can_share_key({before.tuple, &before}, {key.tuple, &key}))
        return space_for(key.tuple);
    return largest / ((largest - size) / sizeof(ItemPointerData));
}

// Lists the keys and the items before them, in the order of the index.
void LeafSplitter::interleave(Page page, std::span<const SortKey> keys,
                              std::span<const OffsetNumber> places) {
    entries_.clear();
    OffsetNumber offset = P_FIRSTDATAKEY(BTPageGetOpaque(page));
    for (std::size_t i = 0; i < keys.size(); i++) {
        for (; offset < places[i]; offset++)
            entries_.push({item_at(page, offset), nullptr});
        entries_.push({keys[i].tuple, &keys[i]});
    }
}

// Whether the order of the keys has little to do with that of their rows.
bool LeafSplitter::entries_are_scattered() const {
    auto block_of = [](const Entry& entry) {
        return ItemPointerGetBlockNumber(BTreeTupleGetHeapTID(entry.tuple));
    };
    std::size_t descents = 0;
    for (std::size_t i = 1; i < entries_.size(); i++)
        descents += block_of(entries_[i]) < block_of(entries_[i - 1]) ? 1 : 0;
    return descents > entries_.size() / 8;
}

// A later round adds scattered keys to every page. Pages that are packed alike would all split at once, and
// be half empty. So these get the spread that random insertion leads to, and keeps: 1 / (1 + x) full, for x
// from 0 to 1.
std::size_t LeafSplitter::choose_free_space() {
    std::size_t by_fillfactor = BTGetTargetPageFreeSpace(index_);
    if (is_last_round_ || !entries_are_scattered())
        return by_fillfactor;
    constexpr std::size_t phases = UINT8_MAX + 1;
    constexpr uint8 golden_step = 159; // Any few phases in a row are far apart.
    phase_ += golden_step;
    return std::max(by_fillfactor, BLCKSZ - BLCKSZ * phases / (phases + phase_));
}

// Fills the page with the leading entries, never all, and returns their number.
std::size_t LeafSplitter::pack(Page left) {
    // Later rows go after the others with their key, so the server too fills a page of one key further.
    constexpr std::size_t reserved_for_one_key = BLCKSZ * (100 - BTREE_SINGLEVAL_FILLFACTOR) / 100;
    std::size_t reserved = choose_free_space();
    bool has_one_key = true;

    pending_->nintervals = 0;
    _bt_dedup_start_pending(pending_, entries_[0].tuple, InvalidOffsetNumber);
    std::size_t count = 1;
    for (; count + 1 < entries_.size(); count++) {
        IndexTuple tuple = entries_[count].tuple;
        bool shares_key = can_share_key(entries_[count - 1], entries_[count]);
        has_one_key = has_one_key && shares_key;
        std::size_t kept_free = std::max(has_one_key ? std::min(reserved, reserved_for_one_key) : reserved,
                                         room_for_high_key(entries_[count + 1].tuple));
        if (room_for(*pending_) + space_for(tuple) + kept_free > PageGetExactFreeSpace(left))
            break;
        if (!shares_key || !_bt_dedup_save_htid(pending_, tuple)) {
            add_pending(left, *pending_);
            _bt_dedup_start_pending(pending_, tuple, InvalidOffsetNumber);
        }
    }
    add_pending(left, *pending_);
    return count;
}

std::size_t LeafSplitter::split(const LockedLeaf& leaf, std::span<const SortKey> keys,
                                std::span<const OffsetNumber> places, bool many_follow) {
    CheckForSerializableConflictIn(index_, nullptr, BufferGetBlockNumber(leaf.buffer));
    Page page = leaf.page();
    PGAlignedBlock left;
    begin_half(left.data, page);
    interleave(page, keys.first(places.size()), places);
    std::size_t packed = pack(left.data);
    std::size_t stored = std::count_if(entries_.begin(), entries_.begin() + packed,
                                       [](const Entry& entry) { return entry.key != nullptr; });
    OffsetNumber first_moved = P_FIRSTDATAKEY(BTPageGetOpaque(page)) + (packed - stored);

    // Items that all the coming keys precede would be moved along, and logged, at every split. So they get a
    // page of their own, and the keys come back to this one.
    IndexTuple bound = entries_[packed].tuple;
    if (many_follow && first_moved == places.back() && first_moved <= PageGetMaxOffsetNumber(page) &&
        room_for_high_key(item_at(page, first_moved)) <= PageGetExactFreeSpace(left.data))
        bound = item_at(page, first_moved);
    add_item(left.data,
             _bt_truncate(index_, item_at(left.data, PageGetMaxOffsetNumber(left.data)), bound, leaf.search),
             P_HIKEY);

    PGAlignedBlock right;
    begin_half(right.data, page);
    if (!P_RIGHTMOST(BTPageGetOpaque(page)))
        add_item(right.data, item_at(page, P_HIKEY));
    for (std::size_t offset = first_moved; offset <= PageGetMaxOffsetNumber(page); offset++)
        add_item(right.data, item_at(page, offset));

    replace(leaf.buffer, left.data, right.data, keys.size() / places.size() - 1);
    add_downlink(index_, table_, leaf.buffer, leaf.path);
    return stored;
}

// Puts the two pages in the leaf's place, and in the chain of siblings.
void LeafSplitter::replace(Buffer leaf, Page left, Page right, std::size_t splits_to_come) {
    BlockNumber block = BufferGetBlockNumber(leaf);
    BTPageOpaque left_links = BTPageGetOpaque(left);
    BTPageOpaque right_links = BTPageGetOpaque(right);

    Buffer added = pages_.take(splits_to_come);
    Buffer sibling =
        P_RIGHTMOST(right_links) ? InvalidBuffer : _bt_getbuf(index_, right_links->btpo_next, BT_WRITE);
    BTPageOpaque sibling_links = BufferIsValid(sibling) ? BTPageGetOpaque(BufferGetPage(sibling)) : nullptr;
    if (sibling_links != nullptr && sibling_links->btpo_prev != block) {
        // VACUUM can reclaim a page of zeros, but not an empty one without links.
        std::memset(BufferGetPage(added), 0, BLCKSZ);
        ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
                errmsg_internal("block %u of index \"%s\" does not link back to its left sibling %u",
                                right_links->btpo_next, RelationGetRelationName(index_), block));
    }

    left_links->btpo_flags |= BTP_INCOMPLETE_SPLIT;
    left_links->btpo_next = BufferGetBlockNumber(added);
    right_links->btpo_prev = block;
    // These tell a running VACUUM that items have moved to a block that it may have passed. They must be
    // taken with both pages locked.
    left_links->btpo_cycleid = right_links->btpo_cycleid = _bt_vacuum_cycleid(index_);
    if (sibling_links != nullptr && sibling_links->btpo_cycleid != right_links->btpo_cycleid)
        right_links->btpo_flags |= BTP_SPLIT_END;

    START_CRIT_SECTION();
    std::memcpy(BufferGetPage(leaf), left, BLCKSZ);
    MarkBufferDirty(leaf);
    std::memcpy(BufferGetPage(added), right, BLCKSZ);
    MarkBufferDirty(added);
    if (sibling_links != nullptr) {
        sibling_links->btpo_prev = left_links->btpo_next;
        MarkBufferDirty(sibling);
    }
    if (RelationNeedsWAL(index_))
        log_leaf_split(leaf, added, sibling);
    END_CRIT_SECTION();

    PredicateLockPageSplit(index_, block, left_links->btpo_next);
    if (BufferIsValid(sibling))
        _bt_relbuf(index_, sibling);
    _bt_relbuf(index_, added);
}

} // namespace parallel_copy
