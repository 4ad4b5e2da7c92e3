#include "conflicts/row_screen.hpp"

#include "server/update_versions.hpp"

extern "C" {
#include "catalog/pg_am.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

bool may_be_too_large(Relation index) {
    TupleDesc columns = RelationGetDescr(index);
    for (int i = 0; i < columns->natts; i++) {
        if (TupleDescAttr(columns, i)->attlen < 0)
            return index->rd_rel->relam == BTREE_AM_OID;
    }
    return false;
}

// Read without a lock: whatever changes the row later comes after our skipping of the duplicate.
bool is_untouched(TupleTableSlot* row) {
    uint16 infomask = ExecFetchSlotHeapTuple(row, false, nullptr)->t_data->t_infomask;
    return (infomask & HEAP_XMAX_INVALID) != 0 || HEAP_XMAX_IS_LOCKED_ONLY(infomask);
}

} // namespace

RowScreen::RowScreen(const LoadPlan& plan, EState* estate)
    : plan_(plan), estate_(estate), max_btree_item_(versions::max_btree_item_size()),
      indexes_(make_span<Index*>(plan.indexes.size())) {}

void RowScreen::open_leaf(const LeafPlan& leaf) {
    MemoryContext outer = MemoryContextSwitchTo(context_);
    for (uint32 number = leaf.indexes.first; number < leaf.indexes.end && !leaf.guards_rows; number++) {
        OpenIndex open(plan_.indexes[number].index);
        bool is_probed = RelationGetRelid(open.relation) == leaf.probed_index;
        Index index{
            open, plan_.rejects_rows && (open.info->ii_Expressions != NIL || open.info->ii_Predicate != NIL),
            plan_.rejects_rows && may_be_too_large(open.relation)};
        if (is_probed)
            BuildSpeculativeIndexInfo(open.relation, open.info);
        if (is_probed || index.is_computed || index.may_be_too_large)
            indexes_[number] = make<Index>(index);
        else
            open.close();
    }
    MemoryContextSwitchTo(outer);
}

void RowScreen::vet_keys(const LeafPlan& leaf, TupleTableSlot* row) const {
    for (uint32 number = leaf.indexes.first; number < leaf.indexes.end; number++) {
        const Index* index = indexes_[number];
        IndexValues key;
        if (index != nullptr && (index->is_computed || index->may_be_too_large) &&
            index->open.compute_key(row, estate_, key) && index->may_be_too_large)
            vet_size(*index, key);
    }
}

void RowScreen::vet_size(const Index& index, IndexValues& key) const {
    Relation relation = index.open.relation;
    TupleDesc columns = RelationGetDescr(relation);
    if (heap_compute_data_size(columns, key.values.data(), key.nulls.data()) < max_btree_item_ / 2)
        return;
    std::size_t size = IndexTupleSize(index_form_tuple(columns, key.values.data(), key.nulls.data()));
    if (size > max_btree_item_)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("index row size %zu exceeds btree version %u maximum %zu for index \"%s\"", size,
                       static_cast<unsigned>(BTREE_VERSION), max_btree_item_,
                       RelationGetRelationName(relation)));
}

// The statement's snapshot gives one answer for a key, so rows with the same key all take the same route.
RowScreen::Route RowScreen::route(const LeafPlan& leaf, const RoutedRow& row) {
    if (leaf.stored_by_leader)
        return Route::leader;
    if (!OidIsValid(leaf.probed_index))
        return Route::store;

    uint32 number = leaf.indexes.first;
    while (plan_.indexes[number].index != leaf.probed_index)
        number++;
    if (!find_existing(indexes_[number]->open, row))
        return Route::store;
    return plan_.on_conflict == OnConflict::ignore && is_untouched(found_) ? Route::skip : Route::leader;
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
    for (const Index* index : indexes_) {
        if (index != nullptr)
            index->open.close();
    }
}

} // namespace parallel_copy
