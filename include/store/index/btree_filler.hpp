// Inserts sorted entries into a B-tree that others may be using, a leaf page at a time.
//
// It stores only entries that need no decision: those that fall into no posting list, and equal no entry that
// they must differ from. They must fit their page, or be enough to fill a new one. Any other entry goes
// through the server's insertion, which makes room and detects conflicts.
#pragma once

#include "exchange/messages.hpp"
#include "model/load_plan.hpp"
#include "store/index/key_lookup.hpp"
#include "store/index/leaf_splitter.hpp"
#include "store/index/shared_keys.hpp"

namespace parallel_copy {

// What becomes of a row whose key is taken. It is reported to the leader in any case.
enum class Duplicates : uint8 {
    allowed,  // The index is not unique.
    deferred, // It gets its entry, for the constraint's trigger to check.
    fatal,    // It gets one only if the holder may go away. Otherwise the load will fail.
    settled, // It gets none, so a wait for the holder comes before we hold the key too, as under ON CONFLICT.
};

class BtreeFiller {
public:
    BtreeFiller(const LoadPlan& plan, const SharedKeys& shared, uint32 number, Relation table, Relation index,
                const KeyOrder& order, Outbox& leader);
    // For the new versions of updated rows, whose keys cannot conflict. The order must not be a unique one.
    BtreeFiller(Relation table, Relation index, const KeyOrder& order);

    Duplicates duplicates() const { return duplicates_; }
    // For a key that an earlier row of the round has too. Call it after insert() for that row.
    void add_repeat(const SortKey& key);

    // Uses the current memory context for what it needs only meanwhile.
    void insert(std::span<const SortKey> keys);
    void close();

private:
    void prepare_splitter(bool is_last_round);
    std::size_t fill_leaf(std::span<const SortKey> keys);
    void insert_one(const SortKey& key, bool clears_versions = false);
    bool is_taken_for_good(const SortKey& key);
    void report_suspect(const SortKey& key);
    void report_fatal(const SortKey& key);

    BTScanInsert search_key(const SortKey& key) const;
    std::size_t count_belonging(Page page, std::span<const SortKey> keys) const;
    std::size_t find_places(Page page, std::span<const SortKey> keys, std::size_t room);
    int compare_with_item(const SortKey& key, Page page, OffsetNumber offset) const;
    void add_to_page(Buffer leaf, std::span<const SortKey> keys);

    Relation index_;
    uint32 number_ = 0;
    Relation table_;
    const KeyOrder& order_;
    Outbox* leader_ = nullptr;
    const LoadPlan* plan_ = nullptr;
    const SharedKeys* shared_ = nullptr;
    Duplicates duplicates_ = Duplicates::allowed;
    bool has_new_versions_ = false;
    const SortKey* cleared_end_ = nullptr; // The keys before it go where dead versions have been looked for.
    std::optional<bool> has_company_;      // Of other writers. It is asked at the first duplicate.
    std::optional<OpenIndex> lookup_index_;
    std::optional<LeafSplitter> splitter_; // None for the format of PostgreSQL 11 and before.
    Array<OffsetNumber> places_;           // For each key, the item of its page that it precedes.
};

} // namespace parallel_copy
