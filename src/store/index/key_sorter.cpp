#include "store/index/key_sorter.hpp"

#include "server/versions/btree.hpp"

extern "C" {
#include "access/heaptoast.h"
}

namespace parallel_copy {
namespace {

// Forms the usual tuple, with no null and nothing to compress, in its place. Returns false for any other.
bool form_plain_tuple(const DataLayout& layout, const IndexValues& key, IndexTuple tuple) {
    if (std::any_of(key.nulls.begin(), key.nulls.begin() + layout.column_count(), std::identity()))
        return false;
    uint16 infomask = 0;
    std::size_t size = layout.fill(key.values.data(), nullptr, reinterpret_cast<char*>(tuple + 1),
                                   TOAST_INDEX_TARGET, infomask);
    if (size > TOAST_INDEX_TARGET)
        return false;
    tuple->t_info =
        MAXALIGN(sizeof(IndexTupleData) + size) | (infomask & HEAP_HASVARWIDTH ? INDEX_VAR_MASK : 0);
    return true;
}

} // namespace

KeySorter::KeySorter(const SharedKeys& shared, int process)
    : shared_(shared), max_tuple_size_(versions::max_btree_item_size()), runs_(shared, process),
      comparison_memory_(make_context("parallel_copy comparisons")) {}

KeyList* KeySorter::add_index(Relation index, uint32 number) {
    return lists_.push(make<KeyList>(index, number));
}

bool KeySorter::add(KeyList& list, Relation index, IndexValues& key, ItemPointer row, uint64 line) {
    std::size_t before = line_number_size(list.order);
    char* record = memory_.reserve(BLCKSZ);
    auto* tuple = reinterpret_cast<IndexTuple>(record + before);
    std::memcpy(record, &line, sizeof(line));

    if (!form_plain_tuple(list.layout, key, tuple)) {
        IndexTuple formed = index_form_tuple(RelationGetDescr(index), key.values.data(), key.nulls.data());
        if (IndexTupleSize(formed) > max_tuple_size_)
            return false;
        std::memcpy(tuple, formed, IndexTupleSize(formed));
    }
    tuple->t_tid = *row;
    list.keys.push({list.order.prefix_of(key.values[0], key.nulls[0]), tuple});
    memory_.commit(before + IndexTupleSize(tuple));
    key_count_++;
    return true;
}

void KeySorter::spill() {
    MemoryContext outer = MemoryContextSwitchTo(comparison_memory_);
    for (KeyList* list : lists_) {
        if (list->keys.empty())
            continue;
        list->order.sort(list->keys.span(), scratch_);
        runs_.write(list->number, list->keys.span(), list->order);
        list->keys.release();
        MemoryContextReset(comparison_memory_);
    }
    MemoryContextSwitchTo(outer);

    scratch_.release();
    memory_.reset(shared_.memory_share());
    key_count_ = 0;
    shared_.count_spill();
}

void KeySorter::close() {
    spill();
    memory_.reset(0);
    runs_.close();
}

} // namespace parallel_copy
