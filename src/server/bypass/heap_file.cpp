#include "server/bypass/heap_file.hpp"

#include "server/bypass/data_errors.hpp"
#include "server/versions/common.hpp"

#include <fcntl.h>
#include <sys/uio.h>

extern "C" {
#include "storage/fd.h"
#include "storage/smgr.h"
#include "utils/wait_event.h"
}

namespace parallel_copy {
namespace {

// A checkpoint syncs only the files that it has been asked to.
constexpr bool skip_fsync = false;

// Runs a system call on the existing segment file that has the block, given the block's offset there.
// A failure is left for the storage manager to meet again and report.
template <class Call>
bool try_on_segment(Relation heap, BlockNumber block, Call call) {
    if (versions::data_bypasses_kernel_cache())
        return false;
    char* base = versions::path_of(heap);
    BlockNumber segment = block / RELSEG_SIZE;
    char* path = segment == 0 ? pstrdup(base) : psprintf("%s.%u", base, segment);
    int file = OpenTransientFile(path, O_WRONLY | PG_BINARY);
    bool done = file >= 0 && call(file, off_t{block % RELSEG_SIZE} * BLCKSZ);
    if (file >= 0 && CloseTransientFile(file) != 0)
        raise_storage_error("could not close file \"%s\": %m", path, data_sync_elevel(ERROR));
    pfree(path);
    pfree(base);
    return done;
}

} // namespace

void uncache_blocks([[maybe_unused]] Relation heap, [[maybe_unused]] BlockNumber first,
                    [[maybe_unused]] BlockNumber count) {
#ifdef POSIX_FADV_DONTNEED
    try_on_segment(heap, first, [&](int file, off_t offset) {
        return posix_fadvise(file, offset, off_t{count} * BLCKSZ, POSIX_FADV_DONTNEED) == 0;
    });
#endif
}

#if PG_VERSION_NUM >= 160000

void add_zero_blocks(Relation heap, BlockNumber first, BlockNumber count) {
    smgrzeroextend(RelationGetSmgr(heap), MAIN_FORKNUM, first, static_cast<int>(count), skip_fsync);
}

#else

// The storage manager writes the first block of each segment, which creates the file, and the last block,
// which schedules the fsync.
void add_zero_blocks(Relation heap, BlockNumber first, BlockNumber count) {
    constexpr BlockNumber worth_allocating = 8;
    PGAlignedBlock zeros{};
    BlockNumber end = first + count;
    for (BlockNumber block = first; block < end; block++) {
#ifdef __linux__
        BlockNumber in_segment = std::min(end - block, RELSEG_SIZE - block % RELSEG_SIZE);
        auto allocate = [&](int file, off_t offset) {
            return fallocate(file, 0, offset, off_t{in_segment - 1} * BLCKSZ) == 0;
        };
        if (block % RELSEG_SIZE != 0 && in_segment > worth_allocating &&
            try_on_segment(heap, block, allocate))
            block += in_segment - 1;
#endif
        smgrextend(RelationGetSmgr(heap), MAIN_FORKNUM, block, zeros.data, skip_fsync);
    }
}

#endif

#if PG_VERSION_NUM >= 170000

void write_blocks(Relation heap, BlockNumber first, std::span<const void*> pages) {
    smgrwritev(RelationGetSmgr(heap), MAIN_FORKNUM, first, pages.data(), pages.size(), skip_fsync);
}

#else

// The storage manager writes the last block again, which schedules the fsync for all.
void write_blocks(Relation heap, BlockNumber first, std::span<const void*> pages) {
    constexpr std::size_t worth_gathering = 4;
    auto write_all = [&](int file, off_t offset) {
        std::array<iovec, max_pages_per_write> parts{};
        for (std::size_t i = 0; i < pages.size(); i++)
            parts.at(i) = {const_cast<void*>(pages[i]), BLCKSZ};
        pgstat_report_wait_start(WAIT_EVENT_DATA_FILE_WRITE);
        ssize_t written = pwritev(file, parts.data(), static_cast<int>(pages.size()), offset);
        pgstat_report_wait_end();
        return written == std::ssize(pages) * BLCKSZ;
    };
    bool gathered = pages.size() >= worth_gathering && try_on_segment(heap, first, write_all);
    for (std::size_t i = gathered ? pages.size() - 1 : 0; i < pages.size(); i++)
        smgrwrite(RelationGetSmgr(heap), MAIN_FORKNUM, first + i,
                  static_cast<char*>(const_cast<void*>(pages[i])), skip_fsync);
}

#endif

} // namespace parallel_copy
