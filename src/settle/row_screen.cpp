#include "settle/row_screen.hpp"

extern "C" {
#include "catalog/index.h"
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

RowScreen::RowScreen(const LoadPlan& plan, const Executor& executor)
    : plan_(plan), target_(executor.relation()), estate_(executor.estate),
      updated_(plan.policy.on_conflict == OnConflict::update ? make<UpdatedColumns>(plan, target_) : nullptr),
      leaves_(make_span<Leaf*>(plan.route.leaves.size())) {}

void RowScreen::open_leaf(const LeafPlan& leaf, Relation table) {
    MemoryContext outer = MemoryContextSwitchTo(context_);
    auto indexes = plan_.route.indexes.subspan(leaf.indexes.first, leaf.indexes.end - leaf.indexes.first);
    bool has_unique_index =
        std::any_of(indexes.begin(), indexes.end(), [](const IndexPlan& index) { return index.unique; });
    auto* opened = make<Leaf>(Leaf{KeyVetter(estate_), std::nullopt, has_unique_index});
    // Otherwise an index's error ends the load whenever it comes.
    if (leaf.sink != LeafSink::leader && (plan_.policy.rejects_rows || has_unique_index)) {
        for (const IndexPlan& index : indexes)
            opened->vetter.add_index(index.index);
    }
    if (OidIsValid(leaf.probed_index)) {
        const OpenIndex& probed = opened->probed.emplace(leaf.probed_index);
        BuildSpeculativeIndexInfo(probed.relation, probed.info);
        opened->attributes = match_columns(target_, table);
    }
    leaves_[&leaf - plan_.route.leaves.data()] = opened;
    MemoryContextSwitchTo(outer);
}

// The statement's snapshot gives one answer for a key, so rows with the same key all take the same route.
RowScreen::Destination RowScreen::destination_of(const LeafPlan& leaf, const RoutedRow& row) {
    Leaf& open = *leaves_[&leaf - plan_.route.leaves.data()];
    // The key of an update has only plain columns, so looking it up cannot fail.
    existing_ = updated_ != nullptr && open.probed ? find_existing(*open.probed, row) : nullptr;
    if (leaf.sink == LeafSink::leader || existing_ != nullptr)
        return Destination::leader;
    bool is_doubtful = open.vetter.may_refuse(row.slot);
    if (is_doubtful && (!open.has_unique_index || open.vetter.may_refuse(row.slot, leaf.probed_index)))
        return Destination::leader;

    TupleTableSlot* existing =
        updated_ == nullptr && open.probed ? find_existing(*open.probed, row) : nullptr;
    if (existing == nullptr)
        return is_doubtful ? Destination::store_doubtful : Destination::store;
    return plan_.policy.on_conflict == OnConflict::ignore && is_untouched(existing) ? Destination::skip
                                                                                    : Destination::leader;
}

void RowScreen::compare(TupleTableSlot* row, std::string_view text, LeaderRow& message) {
    if (existing_ == nullptr)
        return;
    const UpdateList assignments{updated_->of_row(message.line, text), leaves_[message.leaf]->attributes};
    const bool is_whole = assignments.spare_only_same_values(existing_, row);
    message.existing = existing_->tts_tid;
    if (plan_.policy.skips_unchanged && assignments.change_nothing(existing_, row))
        message.likeness = is_whole ? Likeness::identical : Likeness::unchanged;
    else
        message.likeness = is_whole ? Likeness::replaces : Likeness::overlaps;
}

bool RowScreen::takes_doubtful_row(const IndexPlan& index, TupleTableSlot* row) const {
    return index.unique && !leaves_[index.leaf]->vetter.may_refuse(row, index.index);
}

TupleTableSlot* RowScreen::find_existing(const OpenIndex& index, const RoutedRow& row) {
    IndexValues key;
    if (!index.compute_key(row.slot, estate_, key))
        return nullptr;

    // One look-up at a time, since each holds pins.
    if (!lookup_ || lookup_->index() != index.relation) {
        pause();
        MemoryContext outer = MemoryContextSwitchTo(context_);
        lookup_.emplace(row.table->ri_RelationDesc, index, GetActiveSnapshot());
        MemoryContextSwitchTo(outer);
    }
    return lookup_->find(key);
}

void RowScreen::pause() {
    if (lookup_)
        lookup_->close();
    lookup_.reset();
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
