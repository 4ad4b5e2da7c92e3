// Settles the rows whose keys workers have found in the table, under on_conflict update.
//
// A worker's comparison holds for as long as nobody has replaced the version that it saw, which that
// version's header shows. If an earlier row of the load has, the row is settled like any other.
//
// An unchanged row is passed without a lock, which would write its page. So another transaction could change
// it, then change a row that we come to later, and commit: each would have had the last word on one row. The
// passed rows are therefore looked at again when all our writes are made. If none has been touched, the load
// is as if it had run at that moment. At the first sign of another writer, they are all settled anew, and
// from then on every row is locked as by INSERT.
#pragma once

#include "settle/trial_rows.hpp"

namespace parallel_copy {

class FoundRows {
public:
    FoundRows(const Route& route, EState* estate, TrialRows& trials, ErrorPosition& position)
        : estate_(estate), trials_(trials), position_(position), entries_(route) {}

    // The rows of a round that is not the last are locked, as more writes will follow.
    void begin(bool is_last_round) { locks_all_ = !is_last_round; }
    // Its tuple is next in the log. These two reset the executor's memory for a row.
    void settle(const LeaderRow& row, ByteLog& log);
    void end();

    // The unchanged rows that the settler has not seen, since the last call.
    uint64 take_count() { return std::exchange(passed_count_, 0); }

private:
    enum class Changer : uint8 { nobody, this_transaction, another };

    Changer changer_of(const LeaderRow& row);
    void release_page();
    void propose(const LeaderRow& row, const Array<char>& tuple);
    void settle_anew(const LeaderRow& row, const Array<char>& tuple);
    bool passed_rows_stand();
    void lock_passed_rows();

    EState* estate_;
    TrialRows& trials_;
    ErrorPosition& position_;
    VersionEntries entries_;
    Array<char> tuple_;
    Array<char> passed_tuple_;
    HeapTupleData proposed_{};
    ByteLog passed_;
    uint64 passed_count_ = 0;
    bool locks_all_ = false;

    Buffer page_ = InvalidBuffer;
    uint32 leaf_of_page_ = 0;
};

} // namespace parallel_copy
