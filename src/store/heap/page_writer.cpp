#include "store/heap/page_writer.hpp"

#include "server/bypass/heap_records.hpp"

extern "C" {
#include "access/visibilitymap.h"
}

namespace parallel_copy {

void put_on_page(Page page, BlockNumber block, std::span<const HeapRow> rows) {
    auto* header = reinterpret_cast<PageHeader>(page);
    OffsetNumber offset = PageGetMaxOffsetNumber(page);
    std::size_t upper = header->pd_upper;
    for (const HeapRow& row : rows) {
        offset++;
        upper -= MAXALIGN(row.size);
        ItemIdData pointer{};
        ItemIdSetNormal(&pointer, upper, row.size);
        header->pd_linp[offset - 1] = pointer;
        std::memcpy(page + upper, row.tuple, MAXALIGN(row.size));
        ItemPointerSet(&reinterpret_cast<HeapTupleHeader>(page + upper)->t_ctid, block, offset);
        ItemPointerSet(&row.tuple->t_ctid, block, offset);
    }
    header->pd_lower += rows.size() * sizeof(ItemIdData);
    header->pd_upper = upper;
}

PageWriter::PageWriter(Relation heap, bool freeze)
    : heap_(heap), freeze_(freeze),
      reserved_bytes_(RelationGetTargetPageFreeSpace(heap, HEAP_DEFAULT_FILLFACTOR)) {}

std::size_t PageWriter::count_fitting(std::span<const HeapRow> rows, std::size_t free_bytes,
                                      std::size_t items) const {
    std::size_t most = std::min<std::size_t>(rows.size(), MaxHeapTuplesPerPage - items);
    std::size_t needed = reserved_bytes_;
    std::size_t count = 0;
    for (; count < most; count++) {
        needed += MAXALIGN(rows[count].size) + sizeof(ItemIdData);
        if (needed > free_bytes)
            break;
    }
    // The fillfactor yields to a row that would fit no page otherwise.
    return items == 0 ? std::max<std::size_t>(count, 1) : count;
}

std::size_t PageWriter::count_for_new_page(std::span<const HeapRow> rows) const {
    return count_fitting(rows, BLCKSZ - SizeOfPageHeaderData, 0);
}

std::size_t PageWriter::write(BlockNumber block, PageState state, BufferRing& buffers,
                              std::span<const HeapRow> rows, std::size_t rows_to_end_batch) {
    if (freeze_)
        visibilitymap_pin(heap_, block, &visibility_map_);
    ReadBufferMode mode = state == PageState::zeros ? RBM_ZERO_AND_LOCK : RBM_NORMAL;
    Buffer buffer =
        state == PageState::cached ? buffers.revisit(heap_, block) : buffers.read(heap_, block, mode);
    if (mode == RBM_NORMAL)
        LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);

    Page page = BufferGetPage(buffer);
    bool is_new = PageIsNew(page);
    std::size_t items = is_new ? 0 : PageGetMaxOffsetNumber(page);
    std::size_t count = 0;
    // Clearing a bit in the visibility map is left to the server, whose record for it varies by release.
    if (is_new || freeze_ || !PageIsAllVisible(page))
        count =
            items == 0 ? count_for_new_page(rows) : count_fitting(rows, PageGetExactFreeSpace(page), items);

    if (count > 0) {
        START_CRIT_SECTION();
        if (items == 0) {
            PageInit(page, BLCKSZ, 0);
            if (freeze_)
                PageSetAllVisible(page);
        }
        put_on_page(page, block, rows.first(count));
        MarkBufferDirty(buffer);
        if (RelationNeedsWAL(heap_))
            log_multi_insert(heap_, buffer, items + 1, freeze_, count >= rows_to_end_batch);
        END_CRIT_SECTION();

        if (freeze_ && items == 0)
            visibilitymap_set(heap_, block, buffer, InvalidXLogRecPtr, visibility_map_, InvalidTransactionId,
                              VISIBILITYMAP_ALL_VISIBLE | VISIBILITYMAP_ALL_FROZEN);
    }
    UnlockReleaseBuffer(buffer);
    return count;
}

void PageWriter::release() {
    if (BufferIsValid(visibility_map_))
        ReleaseBuffer(std::exchange(visibility_map_, InvalidBuffer));
}

} // namespace parallel_copy
