// Writes out cached pages with one system call for each run of blocks. FlushBuffer() writes a page at a time,
// which costs the kernel several times as much.
#pragma once

#include "server/bypass/heap_file.hpp"

extern "C" {
#include "storage/bufmgr.h"
}

namespace parallel_copy {

class WriteBack {
public:
    // Passes over a page that has left the buffer, is clean, or is in use.
    void add(Relation heap, BlockNumber block, Buffer buffer);
    // Call soon, since the pages are locked until then.
    void finish();

private:
    Relation heap_ = nullptr;
    BlockNumber first_ = 0;
    std::size_t count_ = 0;
    std::array<Buffer, max_pages_per_write> buffers_{};
};

} // namespace parallel_copy
