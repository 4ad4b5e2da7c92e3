#include "indexes/page_supply.hpp"

#include "server/btree_versions.hpp"
#include "storage/extension.hpp"

extern "C" {
#include "storage/freespace.h"
#include "storage/indexfsm.h"
}

namespace parallel_copy {

// VACUUM lists any page of zeros as free, so another process may come first. As in the server, that is found
// out under the page's lock, and waiting for the lock could deadlock.
Buffer PageSupply::take(std::size_t to_come) {
    taken_++;
    while (next_ < end_ || stock_up(to_come)) {
        Buffer buffer = ReadBuffer(index_, next_++);
        if (!_bt_conditionallockbuf(index_, buffer)) {
            ReleaseBuffer(buffer);
        } else if (!PageIsNew(BufferGetPage(buffer))) {
            _bt_relbuf(index_, buffer);
        } else {
            _bt_pageinit(BufferGetPage(buffer), BLCKSZ);
            return buffer;
        }
    }
    return versions::new_btree_page(index_, table_);
}

// Returns false if the server had better find the page.
bool PageSupply::stock_up(std::size_t to_come) {
    // The forecast may be wrong, so the spare pages stay a small share of those in use.
    constexpr std::size_t used_for_each_spare = 16;
    std::size_t count = std::min({to_come, taken_ / used_for_each_spare, max_cached_extension});
    if (count < 2 || GetPageWithFreeSpace(index_, BLCKSZ / 2) != InvalidBlockNumber)
        return false;
    BlockRange added = extend_cached(index_, count);
    next_ = added.first;
    end_ = added.first + added.count;
    return true;
}

void PageSupply::close() {
    if (next_ == end_)
        return;
    for (BlockNumber block = next_; block < end_; block++)
        RecordFreeIndexPage(index_, block);
    FreeSpaceMapVacuumRange(index_, std::exchange(next_, end_), end_);
}

} // namespace parallel_copy
