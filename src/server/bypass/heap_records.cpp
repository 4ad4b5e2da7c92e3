#include "server/bypass/heap_records.hpp"

extern "C" {
#include "access/heapam_xlog.h"
#include "access/xloginsert.h"
#include "catalog/catalog.h"
#include "storage/bufmgr.h"
}

namespace parallel_copy {

// An image of the page would serve recovery as well, but logical decoding ignores images.
void log_multi_insert(Relation heap, Buffer buffer, OffsetNumber first, bool frozen, bool ends_batch) {
    Page page = BufferGetPage(buffer);
    std::span<const ItemIdData> items(PageGetItemId(page, first), PageGetMaxOffsetNumber(page) + 1 - first);
    bool first_on_page = first == FirstOffsetNumber;
    bool decoded = RelationIsLogicallyLogged(heap);
    PGAlignedBlock record; // A tuple takes less room here than on its page.
    auto* head = reinterpret_cast<xl_heap_multi_insert*>(record.data);
    std::memset(head, 0, SizeOfHeapMultiInsert);
    head->ntuples = items.size();
    head->flags = (decoded ? XLH_INSERT_CONTAINS_NEW_TUPLE : 0) |
                  (ends_batch ? XLH_INSERT_LAST_IN_MULTI : 0) |
                  (frozen && first_on_page ? XLH_INSERT_ALL_FROZEN_SET : 0);

    std::size_t head_size = SizeOfHeapMultiInsert;
    if (!first_on_page) {
        for (std::size_t i = 0; i < items.size(); i++)
            head->offsets[i] = first + i;
        head_size += items.size() * sizeof(OffsetNumber);
    }

    // A tuple's header ends with the same three fields as its entry, so one copy takes them with the data.
    constexpr std::size_t copied_from = offsetof(HeapTupleHeaderData, t_infomask2);
    constexpr std::size_t copied_to = offsetof(xl_multi_insert_tuple, t_infomask2);
    static_assert(SizeofHeapTupleHeader - copied_from == SizeOfMultiInsertTuple - copied_to);
    std::size_t end = head_size;
    for (ItemIdData item : items) {
        record.data[end] = 0;
        char* entry = record.data + SHORTALIGN(end);
        reinterpret_cast<xl_multi_insert_tuple*>(entry)->datalen = item.lp_len - SizeofHeapTupleHeader;
        std::memcpy(entry + copied_to, page + item.lp_off + copied_from, item.lp_len - copied_from);
        end = SHORTALIGN(end) + copied_to + item.lp_len - copied_from;
    }

    XLogBeginInsert();
    XLogRegisterData(record.data, head_size);
    XLogRegisterBuffer(0, buffer,
                       REGBUF_STANDARD | (first_on_page ? REGBUF_WILL_INIT : 0) |
                           (decoded ? REGBUF_KEEP_DATA : 0));
    XLogRegisterBufData(0, record.data + head_size, end - head_size);
    XLogSetRecordFlags(XLOG_INCLUDE_ORIGIN);
    XLogRecPtr position =
        XLogInsert(RM_HEAP2_ID, XLOG_HEAP2_MULTI_INSERT | (first_on_page ? XLOG_HEAP_INIT_PAGE : 0));
    PageSetLSN(page, position);
}

} // namespace parallel_copy
