#include "server/bypass/undo_insertion.hpp"

extern "C" {
#include "access/heapam.h"
#include "storage/bufmgr.h"
}

namespace parallel_copy {

void undo_insertion(Relation table, ItemPointerData row) {
    // The server wants the mark of a speculative row. That needs no WAL, as the removal's record replaces it.
    // Whoever sees it meanwhile finds no lock to wait for, and looks again.
    constexpr uint32 any_token = 1;
    Buffer buffer = ReadBuffer(table, ItemPointerGetBlockNumber(&row));
    LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
    Page page = BufferGetPage(buffer);
    auto* tuple = reinterpret_cast<HeapTupleHeader>(
        PageGetItem(page, PageGetItemId(page, ItemPointerGetOffsetNumber(&row))));
    // The server would not check, and would cut off a newer version.
    if ((tuple->t_infomask & HEAP_XMAX_INVALID) == 0 && !HEAP_XMAX_IS_LOCKED_ONLY(tuple->t_infomask))
        elog(ERROR, "a row of \"%s\" was changed before it could be taken back",
             RelationGetRelationName(table));
    HeapTupleHeaderSetSpeculativeToken(tuple, any_token);
    LockBuffer(buffer, BUFFER_LOCK_UNLOCK);

    heap_abort_speculative(table, &row);
    ReleaseBuffer(buffer);
}

} // namespace parallel_copy
