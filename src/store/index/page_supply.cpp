#include "store/index/page_supply.hpp"

#include "server/bypass/btree_records.hpp"
#include "server/bypass/new_blocks.hpp"
#include "server/versions/btree.hpp"

extern "C" {
#include "storage/freespace.h"
#include "storage/indexfsm.h"
}

namespace parallel_copy {

Buffer PageSupply::take(std::size_t to_come) {
    taken_++;
    while (next_ < end_ || stock_up(to_come)) {
        if (Buffer buffer = claim_next(); BufferIsValid(buffer))
            return buffer;
    }
    return versions::new_btree_page(index_, table_);
}

// VACUUM lists any page of zeros as free, so another process may come first. As in the server, that is found
// out under the page's lock, and waiting for the lock could deadlock.
Buffer PageSupply::claim_next() {
    Buffer buffer = ReadBuffer(index_, next_++);
    if (!_bt_conditionallockbuf(index_, buffer)) {
        ReleaseBuffer(buffer);
        return InvalidBuffer;
    }
    if (!PageIsNew(BufferGetPage(buffer))) {
        _bt_relbuf(index_, buffer);
        return InvalidBuffer;
    }
    return buffer;
}

// Returns false if the server had better find the page.
bool PageSupply::stock_up(std::size_t to_come) {
    // The forecast may be wrong, so the spare pages stay a small share of those in use.
    constexpr std::size_t used_for_each_spare = 16;
    std::size_t count = std::min(to_come, taken_ / used_for_each_spare);
    if (count < 2 || GetPageWithFreeSpace(index_, BLCKSZ / 2) != InvalidBlockNumber)
        return false;
    BlockRange added = extend_cached(index_, count);
    next_ = added.first;
    end_ = added.first + added.count;
    return true;
}

// Pages of zeros would not exist on a standby, whose map lists them, and pgstatindex() does not expect them.
void PageSupply::close() {
    BlockNumber first = next_;
    while (next_ < end_) {
        Buffer buffer = claim_next();
        if (!BufferIsValid(buffer))
            continue;
        mark_as_deleted(index_, buffer);
        _bt_relbuf(index_, buffer);
        RecordFreeIndexPage(index_, next_ - 1);
    }
    if (first < end_)
        FreeSpaceMapVacuumRange(index_, first, end_);
}

} // namespace parallel_copy
