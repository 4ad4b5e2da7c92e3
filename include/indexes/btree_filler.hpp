// Inserts sorted entries into a B-tree that others may be using, a leaf page at a time.
//
// It stores only entries that need no decision: those that fall into no posting list, and equal no entry that
// they must differ from. They must fit their page, or be enough to fill a new one. Any other entry goes
// through the server's insertion, which makes room and detects conflicts.
#pragma once

#include "exchange/messages.hpp"
#include "indexes/key_lookup.hpp"
#include "indexes/leaf_splitter.hpp"

namespace parallel_copy {

class BtreeFiller {
public:
    // Rows that may violate a unique index are inserted all the same, and reported to "leader".
    BtreeFiller(Relation index, uint32 number, Relation table, const KeyOrder& order, MessageSink& leader,
                bool is_last_round);

    // For a load whose suspects the leader takes back. A key that is taken then gets no entry, and a wait for
    // its holder comes before we hold it too, as under ON CONFLICT.
    void leave_out_duplicates();
    bool leaves_out_duplicates() const { return lookup_index_.has_value(); }
    void report_duplicate(const SortKey& key);

    // Uses the current memory context for what it needs only meanwhile.
    void insert(std::span<const SortKey> keys);
    void close();

private:
    std::size_t fill_leaf(std::span<const SortKey> keys);
    void insert_one(const SortKey& key);

    BTScanInsert search_key(const SortKey& key) const;
    std::size_t count_belonging(Page page, std::span<const SortKey> keys) const;
    std::size_t find_places(Page page, std::span<const SortKey> keys, std::size_t room);
    int compare_with_item(const SortKey& key, Page page, OffsetNumber offset) const;
    void add_to_page(Buffer leaf, std::span<const SortKey> keys);

    Relation index_;
    uint32 number_;
    Relation table_;
    const KeyOrder& order_;
    MessageSink& leader_;
    std::optional<OpenIndex> lookup_index_;
    std::optional<LeafSplitter> splitter_; // None for the format of PostgreSQL 11 and before.
    Array<OffsetNumber> places_;           // For each key, the item of its page that it precedes.
};

} // namespace parallel_copy
