// Packaged servers are built for any x86-64, which cannot multiply vectors of 32-bit numbers. The server
// offers its algorithm in a header, so this compiles it once more for AVX2.
#include "server/bypass/page_checksum.hpp"

#include "pure/scan/kernel.hpp"

extern "C" {
#include "access/xlog.h"
}

namespace parallel_copy {

#ifdef __x86_64__
namespace {

#ifndef __clang__
#pragma GCC optimize("tree-vectorize", "unroll-loops") // As the server does for its own copy.
#endif
#include "storage/checksum_impl.h"

[[gnu::target("avx2"), gnu::flatten]] uint16 checksum_with_avx2(Page page, BlockNumber block) {
    return pg_checksum_page(page, block);
}

} // namespace
#endif

void set_page_checksum(Page page, BlockNumber block) {
#ifdef __x86_64__
    if (DataChecksumsEnabled() && !PageIsNew(page) && kernel_supported(Kernel::avx2)) {
        reinterpret_cast<PageHeader>(page)->pd_checksum = checksum_with_avx2(page, block);
        return;
    }
#endif
    PageSetChecksumInplace(page, block);
}

} // namespace parallel_copy
