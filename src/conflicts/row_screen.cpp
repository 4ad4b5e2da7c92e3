#include "conflicts/row_screen.hpp"

#include "server/update_versions.hpp"

extern "C" {
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

// Read without a lock: whatever changes the row later comes after our skipping of the duplicate.
bool is_untouched(TupleTableSlot* row) {
    uint16 infomask = ExecFetchSlotHeapTuple(row, false, nullptr)->t_data->t_infomask;
    return (infomask & HEAP_XMAX_INVALID) != 0 || HEAP_XMAX_IS_LOCKED_ONLY(infomask);
}

} // namespace

RowScreen::RowScreen(const LoadPlan& plan, EState* estate)
    : plan_(plan), estate_(estate), leaves_(make_span<Leaf*>(plan.leaves.size())) {}

void RowScreen::open_leaf(const LeafPlan& leaf) {
    if (leaf.stored_by_leader)
        return;
    MemoryContext outer = MemoryContextSwitchTo(context_);
    auto indexes = plan_.indexes.subspan(leaf.indexes.first, leaf.indexes.end - leaf.indexes.first);
    bool has_unique_index =
        std::any_of(indexes.begin(), indexes.end(), [](const IndexPlan& index) { return index.unique; });
    auto* opened = make<Leaf>(Leaf{KeyVetter(estate_), std::nullopt, has_unique_index});
    // Otherwise an index's error ends the load whenever it comes.
    if (plan_.rejects_rows || has_unique_index) {
        for (const IndexPlan& index : indexes)
            opened->vetter.add_index(index.index);
    }
    if (OidIsValid(leaf.probed_index)) {
        const OpenIndex& probed = opened->probed.emplace(leaf.probed_index);
        BuildSpeculativeIndexInfo(probed.relation, probed.info);
    }
    leaves_[&leaf - plan_.leaves.data()] = opened;
    MemoryContextSwitchTo(outer);
}

// The statement's snapshot gives one answer for a key, so rows with the same key all take the same route.
RowScreen::Route RowScreen::route(const LeafPlan& leaf, const RoutedRow& row) {
    if (leaf.stored_by_leader)
        return Route::leader;
    Leaf& open = *leaves_[&leaf - plan_.leaves.data()];
    bool is_doubtful = open.vetter.may_refuse(row.slot);
    if (is_doubtful && (!open.has_unique_index || open.vetter.may_refuse(row.slot, leaf.probed_index)))
        return Route::leader;

    if (!open.probed || !find_existing(*open.probed, row))
        return is_doubtful ? Route::store_doubtful : Route::store;
    return plan_.on_conflict == OnConflict::ignore && is_untouched(found_) ? Route::skip : Route::leader;
}

bool RowScreen::takes_doubtful_row(const IndexPlan& index, TupleTableSlot* row) const {
    return index.unique && !leaves_[index.leaf]->vetter.may_refuse(row, index.index);
}

bool RowScreen::find_existing(const OpenIndex& index, const RoutedRow& row) {
    int count = index.info->ii_NumIndexKeyAttrs;
    IndexValues key;
    if (!index.compute_key(row.slot, estate_, key) ||
        std::any_of(key.nulls.begin(), key.nulls.begin() + count, std::identity()))
        return false;

    // One scan at a time, since each holds pins.
    if (scan_ == nullptr || scan_->indexRelation != index.relation) {
        pause();
        MemoryContext outer = MemoryContextSwitchTo(context_);
        scan_ = versions::begin_index_scan(row.table->ri_RelationDesc, index.relation, GetActiveSnapshot(),
                                           count);
        found_ = table_slot_create(row.table->ri_RelationDesc, nullptr);
        for (int i = 0; i < count; i++)
            ScanKeyEntryInitialize(&scan_keys_[i], 0, static_cast<AttrNumber>(i + 1),
                                   index.info->ii_UniqueStrats[i], InvalidOid,
                                   index.relation->rd_indcollation[i], index.info->ii_UniqueProcs[i], 0);
        MemoryContextSwitchTo(outer);
    }
    for (int i = 0; i < count; i++)
        scan_keys_[i].sk_argument = key.values[i];

    // The scan keeps what it allocates.
    MemoryContext outer = MemoryContextSwitchTo(context_);
    index_rescan(scan_, scan_keys_.data(), count, nullptr, 0);
    bool found = index_getnext_slot(scan_, ForwardScanDirection, found_);
    MemoryContextSwitchTo(outer);
    return found;
}

void RowScreen::pause() {
    if (scan_ == nullptr)
        return;
    ExecDropSingleTupleTableSlot(found_);
    index_endscan(std::exchange(scan_, nullptr));
}

void RowScreen::close() {
    pause();
    for (Leaf* leaf : leaves_) {
        if (leaf == nullptr)
            continue;
        leaf->vetter.close();
        if (leaf->probed)
            leaf->probed->close();
    }
}

} // namespace parallel_copy
