// Where the B-trees of PostgreSQL 15 to 18 differ.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "access/nbtree.h"
#include "utils/sortsupport.h"
}

namespace parallel_copy::versions {

inline void prepare_index_sort(Relation index, bool descending, SortSupport sort) {
#if PG_VERSION_NUM >= 180000
    PrepareSortSupportFromIndexRel(index, descending, sort);
#else
    PrepareSortSupportFromIndexRel(index, descending ? BTGreaterStrategyNumber : BTLessStrategyNumber, sort);
#endif
}

// Finds the leaf page for the key, and locks it for writing. Returns the way from the root.
inline BTStack lock_btree_leaf(Relation index, [[maybe_unused]] Relation table, BTScanInsert key,
                               Buffer* leaf) {
#if PG_VERSION_NUM >= 170000
    return _bt_search(index, table, key, leaf, BT_WRITE);
#elif PG_VERSION_NUM >= 160000
    return _bt_search(index, table, key, leaf, BT_WRITE, nullptr);
#else
    return _bt_search(index, key, leaf, BT_WRITE, nullptr);
#endif
}

// It is locked for writing.
inline Buffer new_btree_page(Relation index, [[maybe_unused]] Relation table) {
#if PG_VERSION_NUM >= 160000
    return _bt_allocbuf(index, table);
#else
    return _bt_getbuf(index, P_NEW, BT_WRITE);
#endif
}

// Adds the page's new right sibling to its parent, and releases it.
inline void finish_btree_split(Relation index, [[maybe_unused]] Relation table, Buffer left, BTStack path) {
#if PG_VERSION_NUM >= 160000
    _bt_finish_split(index, table, left, path);
#else
    _bt_finish_split(index, left, path);
#endif
}

inline Size max_btree_item_size() {
#if PG_VERSION_NUM >= 180000
    return BTMaxItemSize;
#else
    PGAlignedBlock page;
    PageInit(page.data, BLCKSZ, 0);
    return BTMaxItemSize(page.data);
#endif
}

} // namespace parallel_copy::versions
