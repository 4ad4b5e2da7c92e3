#include "store/index/btree_filler.hpp"

#include "server/bypass/btree_records.hpp"
#include "server/versions/btree.hpp"
#include "store/index/gallop.hpp"
#include "store/index/other_writers.hpp"

extern "C" {
#include "access/xloginsert.h"
#include "catalog/index.h"
#include "storage/predicate.h"
}

namespace parallel_copy {
namespace {

Duplicates duplicates_in(const LoadPlan& plan, Relation index) {
    if (!index->rd_index->indisunique)
        return Duplicates::allowed;
    if (plan.policy.settles_rows())
        return Duplicates::settled;
    return index->rd_index->indimmediate ? Duplicates::fatal : Duplicates::deferred;
}

} // namespace

BtreeFiller::BtreeFiller(const LoadPlan& plan, const SharedKeys& shared, uint32 number, Relation table,
                         Relation index, const KeyOrder& order, Outbox& leader)
    : index_(index), number_(number), table_(table), order_(order), leader_(&leader), plan_(&plan),
      shared_(&shared), duplicates_(duplicates_in(plan, index)) {
    prepare_splitter(shared.is_last_round());
    if (duplicates_ == Duplicates::fatal || duplicates_ == Duplicates::settled)
        BuildSpeculativeIndexInfo(index_, lookup_index_.emplace(RelationGetRelid(index_)).info);
}

BtreeFiller::BtreeFiller(Relation table, Relation index, const KeyOrder& order)
    : index_(index), table_(table), order_(order), has_new_versions_(true) {
    Assert(!order.is_unique());
    prepare_splitter(true);
}

void BtreeFiller::prepare_splitter(bool is_last_round) {
    bool ordered_by_row_address = false;
    bool can_deduplicate = false;
    _bt_metaversion(index_, &ordered_by_row_address, &can_deduplicate);
    if (ordered_by_row_address)
        splitter_.emplace(index_, table_, can_deduplicate, is_last_round);
}

void BtreeFiller::close() {
    if (splitter_)
        splitter_->close();
    if (lookup_index_)
        lookup_index_->close();
}

void BtreeFiller::insert(std::span<const SortKey> keys) {
    cleared_end_ = keys.data();
    while (!keys.empty()) {
        CHECK_FOR_INTERRUPTS();
        if (splitter_) {
            keys = keys.subspan(fill_leaf(keys));
        } else {
            insert_one(keys[0]);
            keys = keys.subspan(1);
        }
    }
}

// Returns how many keys it has dealt with. That may be none if it has made room.
std::size_t BtreeFiller::fill_leaf(std::span<const SortKey> keys) {
    LockedLeaf leaf{InvalidBuffer, nullptr, search_key(keys[0])};
    leaf.path = versions::lock_btree_leaf(index_, table_, leaf.search, &leaf.buffer);
    Page page = leaf.page();
    std::span<const SortKey> belonging = keys.first(count_belonging(page, keys));

    bool may_fill_a_page = belonging.size() * space_for(keys[0].tuple) >= BLCKSZ;
    std::size_t room = PageGetExactFreeSpace(page);
    std::size_t count = 0;
    if (find_places(page, belonging, may_fill_a_page ? BLCKSZ : room) >= BLCKSZ) {
        constexpr std::size_t many_pages = 8;
        std::size_t far = many_pages * places_.size();
        bool many_follow = far < belonging.size() && places_.back() <= PageGetMaxOffsetNumber(page) &&
                           compare_with_item(belonging[far], page, places_.back()) < 0;
        count = splitter_->split(leaf, belonging, places_.span(), many_follow);
    } else {
        for (; count < places_.size() && space_for(keys[count].tuple) <= room; count++)
            room -= space_for(keys[count].tuple);
        if (count > 0)
            add_to_page(leaf.buffer, keys.first(count));
        _bt_relbuf(index_, leaf.buffer);
        if (count == 0 || count < belonging.size()) {
            // The server may spare a split by removing dead versions. A second search would find none.
            const bool clears_versions = has_new_versions_ && &keys[count] >= cleared_end_;
            if (clears_versions)
                cleared_end_ = belonging.data() + belonging.size();
            insert_one(keys[count++], clears_versions);
        }
    }
    _bt_freestack(leaf.path);
    pfree(leaf.search);
    return count;
}

// A partial check neither waits nor raises. The leader does both later, in the order of the input.
void BtreeFiller::insert_one(const SortKey& key, bool clears_versions) {
    if (duplicates_ == Duplicates::settled && key_is_taken(table_, *lookup_index_, key.tuple)) {
        report_suspect(key);
        return;
    }
    if (duplicates_ == Duplicates::fatal) {
        if (key.line() > shared_->fatal_line())
            return;
        if (is_taken_for_good(key)) {
            report_fatal(key);
            return;
        }
    }
    IndexUniqueCheck check = order_.is_unique() ? UNIQUE_CHECK_PARTIAL : UNIQUE_CHECK_NO;
    if (!_bt_doinsert(index_, key.tuple, check, clears_versions, table_) && order_.is_unique())
        report_suspect(key);
}

// Another writer might yet delete the holder, while the leader waits for it at an earlier row.
bool BtreeFiller::is_taken_for_good(const SortKey& key) {
    if (has_company_.value_or(false))
        return false;
    KeyHolder holder = find_holder(table_, *lookup_index_, key.tuple);
    if (!holder.exists() || holder.is_in_doubt())
        return false;
    if (!has_company_)
        has_company_ = has_other_writers(*plan_);
    return !*has_company_;
}

// The server's check would pass all of the key's entries again for each one.
void BtreeFiller::add_repeat(const SortKey& key) {
    CHECK_FOR_INTERRUPTS();
    if (duplicates_ == Duplicates::fatal) {
        report_fatal(key);
        return;
    }
    if (duplicates_ == Duplicates::deferred)
        _bt_doinsert(index_, key.tuple, UNIQUE_CHECK_NO, false, table_);
    report_suspect(key);
}

void BtreeFiller::report_suspect(const SortKey& key) {
    leader_->send(Message::suspect, bytes_of(Suspect{key.line(), number_, key.tuple->t_tid}));
}

// A row that fails in several indexes is reported for each, as the error is that of the first.
void BtreeFiller::report_fatal(const SortKey& key) {
    uint64 earliest = shared_->fatal_line();
    do {
        if (key.line() > earliest)
            return;
    } while (!shared_->fatal_line().compare_exchange_weak(earliest, key.line()));
    leader_->send(Message::suspect, bytes_of(Suspect{key.line(), number_, key.tuple->t_tid, true}));
}

// Without a row address, a search ends on the first page where the key can be. All who insert the key into a
// unique index lock that page.
BTScanInsert BtreeFiller::search_key(const SortKey& key) const {
    BTScanInsert search = _bt_mkscankey(index_, key.tuple);
    if (order_.must_be_unique(key.tuple))
        search->scantid = nullptr;
    return search;
}

std::size_t BtreeFiller::count_belonging(Page page, std::span<const SortKey> keys) const {
    if (P_RIGHTMOST(BTPageGetOpaque(page)))
        return keys.size();
    return gallop(0, keys.size(), [&](std::size_t i) {
        BTScanInsert search = search_key(keys[i]);
        bool below_high_key = _bt_compare(index_, search, page, P_HIKEY) < 0;
        pfree(search);
        return below_high_key;
    });
}

// Zero means that the server must deal with the key.
int BtreeFiller::compare_with_item(const SortKey& key, Page page, OffsetNumber offset) const {
    IndexTuple item = item_at(page, offset);
    int order = order_.compare_columns(key.tuple, item);
    if (order != 0 || order_.must_be_unique(key.tuple))
        return order;
    if (ItemPointerCompare(&key.tuple->t_tid, BTreeTupleGetMaxHeapTID(item)) > 0)
        return 1;
    return ItemPointerCompare(&key.tuple->t_tid, BTreeTupleGetHeapTID(item)) < 0 ? -1 : 0;
}

// Finds the places of the leading keys that need no decision, until they would fill "room" bytes of a packed
// page. Returns how many they would.
std::size_t BtreeFiller::find_places(Page page, std::span<const SortKey> keys, std::size_t room) {
    std::size_t end = PageGetMaxOffsetNumber(page) + 1;
    std::size_t place = P_FIRSTDATAKEY(BTPageGetOpaque(page));
    std::size_t bytes = 0;
    places_.clear();
    for (std::size_t i = 0; i < keys.size() && bytes < room; i++) {
        const SortKey& key = keys[i];
        if (i > 0 && order_.must_be_unique(key.tuple) && order_.same_key(keys[i - 1], key))
            break;

        bool undecided = false;
        place = gallop(place, end, [&](std::size_t offset) {
            int order = compare_with_item(key, page, offset);
            undecided = undecided || order == 0;
            return order > 0;
        });
        if (undecided)
            break;
        places_.push(place);
        bytes += i > 0 ? splitter_->packed_size(keys[i - 1], key) : space_for(key.tuple);
    }
    return bytes;
}

void BtreeFiller::add_to_page(Buffer leaf, std::span<const SortKey> keys) {
    CheckForSerializableConflictIn(index_, nullptr, BufferGetBlockNumber(leaf));
    Page page = BufferGetPage(leaf);

    // One image of the page replaces many records. A record costs more time than its few bytes suggest.
    constexpr std::size_t record_cost = 150;
    bool log_image = keys.size() * (record_cost + IndexTupleSize(keys[0].tuple)) > BLCKSZ;
    bool logged = RelationNeedsWAL(index_);

    START_CRIT_SECTION();
    MarkBufferDirty(leaf);
    for (std::size_t i = 0; i < keys.size(); i++) {
        IndexTuple tuple = keys[i].tuple;
        if (PageAddItem(page, reinterpret_cast<Item>(tuple), IndexTupleSize(tuple), places_[i] + i, false,
                        false) == InvalidOffsetNumber)
            elog(PANIC, "failed to add an item to index \"%s\"", RelationGetRelationName(index_));
        if (logged && !log_image)
            log_leaf_insertion(leaf, tuple, places_[i] + i);
    }
    if (logged && log_image)
        log_newpage_buffer(leaf, true);
    END_CRIT_SECTION();
}

} // namespace parallel_copy
