#include "settle/rival_search.hpp"

#include "server/versions/btree.hpp"
#include "store/index/gallop.hpp"
#include "store/index/leaf_splitter.hpp"

extern "C" {
#include "access/heapam.h"
#include "access/table.h"
#include "catalog/index.h"
#include "storage/procarray.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

// Deals with the leading keys that belong on one leaf page, and returns their number. Those that may have an
// entry go to "matches".
std::size_t match_leaf(Relation table, Relation index, const KeyOrder& order, std::span<const SortKey> keys,
                       Array<SortKey>& matches) {
    LockedLeaf leaf{InvalidBuffer, nullptr, _bt_mkscankey(index, keys[0].tuple)};
    leaf.search->scantid = nullptr;
    leaf.path = versions::lock_btree_leaf(index, table, leaf.search, &leaf.buffer);
    Page page = leaf.page();

    std::size_t count = keys.size();
    if (!P_RIGHTMOST(BTPageGetOpaque(page)))
        count = gallop(0, count, [&](std::size_t i) {
            return _bt_compare(index, _bt_mkscankey(index, keys[i].tuple), page, P_HIKEY) < 0;
        });
    std::size_t end = PageGetMaxOffsetNumber(page) + 1;
    std::size_t place = P_FIRSTDATAKEY(BTPageGetOpaque(page));
    for (std::size_t i = 0; i < count && place < end; i++) {
        auto compare = [&](std::size_t offset) {
            return order.compare_columns(keys[i].tuple, item_at(page, offset));
        };
        place = gallop(place, end, [&](std::size_t offset) { return compare(offset) > 0; });
        if (place < end && compare(place) == 0)
            matches.push(keys[i]);
    }
    _bt_relbuf(index, leaf.buffer);

    // A key that equals the page's bound may be on the next.
    if (count == 0)
        matches.push(keys[count++]);
    return count;
}

} // namespace

RivalSearch::RivalSearch(const LoadPlan& plan, const SharedKeys& shared, uint64 end_line)
    : plan_(plan), shared_(shared), end_line_(end_line),
      probed_(make_span<Target*>(plan.route.leaves.size())),
      row_memory_(make_context("parallel_copy rival keys")) {}

RivalSearch::Target RivalSearch::open(Oid table, Oid index) {
    Target target{table_open(table, RowExclusiveLock), OpenIndex(index)};
    BuildSpeculativeIndexInfo(target.index.relation, target.index.info);
    return target;
}

void RivalSearch::close(const Target& target) {
    target.index.close();
    table_close(target.table, RowExclusiveLock);
}

void RivalSearch::close() {
    for (const Target* target : probed_) {
        if (target != nullptr)
            close(*target);
    }
}

void RivalSearch::check_runs() {
    Array<Run> runs = list_runs(shared_);
    std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.index < b.index; });
    std::span<SharedFile> files = make_span<SharedFile>(shared_.processes());
    open_run_files(shared_, runs.span(), files);

    MemoryContext index_memory = make_context("parallel_copy rival index");
    MemoryContext outer = MemoryContextSwitchTo(index_memory);
    for (Run* first = runs.begin(); first != runs.end() && goes_on(); MemoryContextReset(index_memory)) {
        Run* end = std::find_if(first, runs.end(), [&](const Run& run) { return run.index != first->index; });
        if (plan_.route.indexes[first->index].unique)
            check_index({first, end}, files);
        first = end;
    }
    MemoryContextSwitchTo(outer);
    for (SharedFile& file : files)
        file.close();
}

// The order of the keys does not matter here, so the runs need no merging.
void RivalSearch::check_index(std::span<const Run> runs, std::span<const SharedFile> files) {
    constexpr std::size_t keys_in_a_batch = 4096;
    const IndexPlan& plan = plan_.route.indexes[runs[0].index];
    Target target = open(plan_.route.leaves[plan.leaf].relation, plan.index);
    KeyOrder order(target.index.relation);
    Array<SortKey> batch;
    Arena copies;
    for (const Run& run : runs) {
        RunReader reader(files[run.process], run, order, Arena::block_size);
        for (bool has_more = true; has_more && goes_on();) {
            batch.clear();
            copies.reset(Arena::block_size);
            while (batch.size() < keys_in_a_batch && copies.bytes_in_use() <= Arena::block_size &&
                   (has_more = reader.advance())) {
                if (reader.key().line() < end_line_)
                    batch.push(copy_key(reader.key(), order, copies));
            }
            check_keys(target, order, batch.span());
        }
        reader.close();
    }
    close(target);
}

void RivalSearch::check_keys(const Target& target, const KeyOrder& order, std::span<const SortKey> keys) {
    MemoryContext outer = MemoryContextSwitchTo(row_memory_);
    while (!keys.empty() && goes_on()) {
        CHECK_FOR_INTERRUPTS();
        Array<SortKey> matches;
        keys = keys.subspan(match_leaf(target.table, target.index.relation, order, keys, matches));
        for (std::size_t i = 0; i < matches.size() && goes_on(); i++)
            check_holder(find_holder(target.table, target.index, matches[i].tuple));
        MemoryContextReset(row_memory_);
    }
    MemoryContextSwitchTo(outer);
}

void RivalSearch::check_row(const LeaderRow& row, HeapTupleHeader tuple) {
    CHECK_FOR_INTERRUPTS();
    const LeafPlan& leaf = plan_.route.leaves[row.leaf];
    if (row.line >= end_line_ || !OidIsValid(leaf.probed_index))
        return;
    if (probed_[row.leaf] == nullptr)
        probed_[row.leaf] = make<Target>(open(leaf.relation, leaf.probed_index));
    const Target& target = *probed_[row.leaf];
    const IndexInfo& index = *target.index.info;
    // An expression could fail out of its turn. The key of an update has none.
    if (index.ii_Expressions != NIL || index.ii_Predicate != NIL)
        return;

    HeapTupleData whole{row.size, row.existing, leaf.relation, tuple};
    Buffer page = InvalidBuffer;
    if (row.likeness == Likeness::identical && !heap_fetch(target.table, SnapshotAny, &whole, &page, false))
        elog(ERROR, "failed to fetch a conflicting row of \"%s\"", RelationGetRelationName(target.table));
    IndexValues key{};
    for (int i = 0; i < index.ii_NumIndexKeyAttrs; i++)
        key.values[i] =
            heap_getattr(&whole, index.ii_IndexAttrNumbers[i], RelationGetDescr(target.table), &key.nulls[i]);
    MemoryContext outer = MemoryContextSwitchTo(row_memory_);
    const KeyHolder holder = find_holder(target.table, target.index, key);
    if (BufferIsValid(page))
        ReleaseBuffer(page);
    check_holder(holder);
    MemoryContextSwitchTo(outer);
    MemoryContextReset(row_memory_);
}

// A rival makes the search begin again, which the short transactions of a busy table are not worth.
void RivalSearch::check_holder(const KeyHolder& holder) {
    constexpr int naps = 10;
    constexpr long nap_microseconds = 1000;
    if (!holder.is_in_doubt())
        return;
    for (int i = 0; i < naps; i++) {
        pg_usleep(nap_microseconds);
        if (!TransactionIdIsInProgress(holder.writer))
            return;
    }
    rival_ = holder.writer;
}

} // namespace parallel_copy
