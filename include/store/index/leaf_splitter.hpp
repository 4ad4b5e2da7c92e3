// Splits a B-tree's leaf page that has more than a page of new entries coming, and leaves it packed.
//
// The server would split it in halves except at the tree's right edge, and ascending keys never return to the
// left one. This is an ordinary split in all but its point, so searches, VACUUM and recovery see no
// difference.
#pragma once

#include "store/index/key_order.hpp"
#include "store/index/page_supply.hpp"

extern "C" {
#include "access/nbtree.h"
}

namespace parallel_copy {

// A leaf page that is locked for writing, and the search that led to it.
struct LockedLeaf {
    Buffer buffer;
    BTStack path;
    BTScanInsert search;

    Page page() const { return BufferGetPage(buffer); }
};

inline IndexTuple item_at(Page page, OffsetNumber offset) {
    return reinterpret_cast<IndexTuple>(PageGetItem(page, PageGetItemId(page, offset)));
}

inline std::size_t space_for(IndexTuple tuple) {
    return IndexTupleSize(tuple) + sizeof(ItemIdData);
}

class LeafSplitter {
public:
    LeafSplitter(Relation index, Relation table, bool can_deduplicate, bool is_last_round);

    // The least room that a key takes on a packed page, after the one before it.
    std::size_t packed_size(const SortKey& before, const SortKey& key) const;

    // Stores as many of the keys as fill the page, releases it, and returns their number. Each of the
    // leading keys goes before the item at its place, and the others belong to the page too. With
    // "many_follow", pages more of keys will have the same place as the last.
    //
    // Uses the current memory context for what it needs only meanwhile.
    std::size_t split(const LockedLeaf& leaf, std::span<const SortKey> keys,
                      std::span<const OffsetNumber> places, bool many_follow);
    void close() { pages_.close(); }

private:
    struct Entry {
        IndexTuple tuple;
        const SortKey* key; // Null for an item of the page.
    };

    bool can_share_key(const Entry& one, const Entry& other) const;
    void interleave(Page page, std::span<const SortKey> keys, std::span<const OffsetNumber> places);
    bool entries_are_scattered() const;
    std::size_t choose_free_space();
    std::size_t pack(Page left);
    void replace(Buffer leaf, Page left, Page right, std::size_t splits_to_come);

    Relation index_;
    Relation table_;
    PageSupply pages_;
    bool deduplicates_;
    bool is_last_round_;
    uint8 phase_ = 0; // Of the free space that varies from page to page.
    Array<Entry> entries_;
    BTDedupState pending_; // The entries that will make the next item.
};

} // namespace parallel_copy
