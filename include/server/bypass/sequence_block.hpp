// Takes many values of a sequence at once, where nextval() would lock its page for each and log every 32nd.
//
// It changes and logs the sequence as do_setval() does, but reads the old value under the same lock, so no
// other session gets any of these. The log count becomes 0, so the next nextval() logs ahead again.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

struct SequenceBlock {
    int64 take() {
        left--;
        return last += increment;
    }

    int64 last = 0;
    int64 increment = 0;
    int64 left = 0;
};

// Call just after nextval(), which has checked and locked the sequence. It does not change currval(). The
// block is empty if the sequence has a cache, or would end or cycle within it.
SequenceBlock reserve_sequence_block(Oid sequence, int64 count);

} // namespace parallel_copy
