// Builds the WAL records of a B-tree's pages that we have changed ourselves, and ends our splits. The records
// are of the server's kinds, so its own redo reads them. The caller has the pages locked for writing.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "access/nbtree.h"
#include "access/nbtxlog.h"
#include "access/xloginsert.h"
}

namespace parallel_copy {

// As _bt_insertonpg() for a leaf, in the critical section that has added the tuple.
inline void log_leaf_insertion(Buffer leaf, IndexTuple tuple, OffsetNumber offset) {
    xl_btree_insert record{offset};
    XLogBeginInsert();
    XLogRegisterData(reinterpret_cast<char*>(&record), SizeOfBtreeInsert);
    XLogRegisterBuffer(0, leaf, REGBUF_STANDARD);
    XLogRegisterBufData(0, reinterpret_cast<char*>(tuple), IndexTupleSize(tuple));
    XLogRecPtr position = XLogInsert(RM_BTREE_ID, XLOG_BTREE_INSERT_LEAF);
    PageSetLSN(BufferGetPage(leaf), position);
}

// As _bt_split(), in the critical section that has written the pages. There may be no sibling.
void log_leaf_split(Buffer left, Buffer right, Buffer sibling);

// Tells the parent of a split page with _bt_finish_split(), and releases the page.
void add_downlink(Relation index, Relation table, Buffer left, BTStack path);

// Leaves a page as _bt_unlink_halfdead_page() would, and logs it. It must never have been part of the tree.
void mark_as_deleted(Relation index, Buffer buffer);

} // namespace parallel_copy
