#include "server/bypass/thaw.hpp"

#include "server/memory.hpp"

extern "C" {
#include "access/heapam.h"
#include "access/visibilitymap.h"
#include "access/xact.h"
#include "access/xloginsert.h"
#include "storage/bufmgr.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

void find_dead_frozen_rows(Relation table, Buffer buffer, Array<HeapTupleHeader>& rows) {
    Page page = BufferGetPage(buffer);
    const OffsetNumber last = PageGetMaxOffsetNumber(page);
    for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++) {
        ItemId item = PageGetItemId(page, offset);
        if (!ItemIdIsNormal(item))
            continue;
        auto* header = reinterpret_cast<HeapTupleHeader>(PageGetItem(page, item));
        HeapTupleData row{ItemIdGetLength(item), {}, RelationGetRelid(table), header};
        ItemPointerSet(&row.t_self, BufferGetBlockNumber(buffer), offset);
        // A table that was rewritten in this transaction has frozen rows of others.
        if (HeapTupleHeaderXminFrozen(header) &&
            TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetRawXmin(header)) &&
            !HeapTupleSatisfiesVisibility(&row, SnapshotSelf, buffer))
            rows.push(header);
    }
}

// No record of the heap undoes freezing, so the page is logged whole.
void thaw(Relation table, Buffer buffer, std::span<const HeapTupleHeader> rows) {
    START_CRIT_SECTION();
    for (HeapTupleHeader row : rows)
        row->t_infomask &= ~HEAP_XMIN_FROZEN;
    MarkBufferDirty(buffer);
    if (RelationNeedsWAL(table))
        log_newpage_buffer(buffer, true);
    END_CRIT_SECTION();
}

} // namespace

// A deletion has cleared its page's bits in the visibility map, which tells where to look.
void thaw_dead_rows(Relation table) {
    BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKWRITE);
    Buffer map = InvalidBuffer;
    Array<HeapTupleHeader> rows;
    for (BlockNumber block = 0, end = RelationGetNumberOfBlocks(table); block < end; block++) {
        CHECK_FOR_INTERRUPTS();
        if (VM_ALL_VISIBLE(table, block, &map))
            continue;
        Buffer buffer = ReadBufferExtended(table, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
        LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
        rows.clear();
        find_dead_frozen_rows(table, buffer, rows);
        if (!rows.empty())
            thaw(table, buffer, rows.span());
        UnlockReleaseBuffer(buffer);
    }
    if (BufferIsValid(map))
        ReleaseBuffer(map);
    FreeAccessStrategy(strategy);
}

} // namespace parallel_copy
