// This takes the steps of the server's FlushBuffer(), but under exclusive locks. They keep out all who could
// write the page or set a hint on it meanwhile, which spares the protocol for I/O in progress and the copy
// for the checksum. A checkpoint that finds a buffer clean afterwards has our request to sync its file.
#include "server/bypass/write_back.hpp"

#include "server/bypass/page_checksum.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/xlog.h"
#include "storage/buf_internals.h"
}

namespace parallel_copy {
namespace {

bool has_flag(Buffer buffer, uint32 flag) {
    return (pg_atomic_read_u32(&GetBufferDescriptor(buffer - 1)->state) & flag) != 0;
}

void mark_clean(Buffer buffer) {
    BufferDesc* header = GetBufferDescriptor(buffer - 1);
    uint32 state = LockBufHdr(header);
    Assert((state & BM_IO_IN_PROGRESS) == 0);
    UnlockBufHdr(header, state & ~(BM_DIRTY | BM_JUST_DIRTIED | BM_CHECKPOINT_NEEDED | BM_IO_ERROR));
}

} // namespace

void WriteBack::add(Relation heap, BlockNumber block, Buffer buffer) {
    // Aligned runs suit the kernel's large pages, and never cross the end of a segment.
    static_assert(RELSEG_SIZE % max_pages_per_write == 0);
    if (heap != heap_ || block != first_ + count_ || block % max_pages_per_write == 0) {
        finish();
        heap_ = heap;
        first_ = block;
    }
    if (!ReadRecentBuffer(versions::file_of(heap), MAIN_FORKNUM, block, buffer))
        return;
    if (has_flag(buffer, BM_DIRTY) && ConditionalLockBuffer(buffer))
        buffers_[count_++] = buffer;
    else
        ReleaseBuffer(buffer);
}

void WriteBack::finish() {
    std::span<const Buffer> buffers(buffers_.data(), std::exchange(count_, 0));
    if (buffers.empty())
        return;

    std::array<const void*, max_pages_per_write> pages{};
    XLogRecPtr newest = InvalidXLogRecPtr;
    for (std::size_t i = 0; i < buffers.size(); i++) {
        Page page = BufferGetPage(buffers[i]);
        newest = std::max(newest, PageGetLSN(page));
        set_page_checksum(page, first_ + i);
        pages[i] = page;
    }
    if (has_flag(buffers[0], BM_PERMANENT))
        XLogFlush(newest);
    write_blocks(heap_, first_, std::span(pages).first(buffers.size()));
    versions::count_written_pages(buffers.size());

    for (Buffer buffer : buffers) {
        mark_clean(buffer);
        UnlockReleaseBuffer(buffer);
    }
}

} // namespace parallel_copy
