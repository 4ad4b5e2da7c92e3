// Takes many values of a sequence at once, where nextval() would lock its page for each and log every 32nd,
// and setval() could set it back behind what another session has just drawn.
//
// It changes and logs the sequence as do_setval() does, but reads the old value under the same lock, so no
// other session gets any of these. The log count becomes 0, so the next nextval() logs ahead again.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "catalog/pg_sequence.h"
}

namespace parallel_copy {

FormData_pg_sequence parameters_of_sequence(Oid sequence);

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

// For both, the caller has locked the sequence and checked the rights, and the value is within its limits.
// Whether nextval() has yet to give the value, or one before it.
bool sequence_is_behind(Oid sequence, int64 value);
// Takes all such values, and so keeps to the sequence's steps. Returns whether any is left after them.
bool move_sequence_past(Oid sequence, int64 value);

} // namespace parallel_copy
