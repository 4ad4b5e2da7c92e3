// Lets a process go on after a row's error without a subtransaction, which workers cannot start.
//
// That is sound only for code that keeps no state in the server beyond memory and what a resource owner
// tracks. The planner makes sure that no other code runs.
#pragma once

#include "rows/chunk_reader.hpp"
#include "server/internals.hpp"

namespace parallel_copy {

class RowRecovery {
public:
    explicit RowRecovery(ChunkReader& reader);

    // For a step of one row. What it holds when it fails is released.
    template <class Step>
    auto contain(Step step) {
        CurrentResourceOwner = row_owner_;
        auto result = step();
        CurrentResourceOwner = lasting_owner_;
        return result;
    }

    // Runs the action in the rows' memory. Returns the row at which it failed, or nothing if it came to its
    // end. An error that is not the row's fault is raised.
    std::optional<Reject> catch_reject(Action action);
    void close() { release_row_owner(true); }

private:
    void release_row_owner(bool succeeded);

    ChunkReader& reader_;
    ResourceOwner lasting_owner_ = CurrentResourceOwner;
    ResourceOwner row_owner_;
    uint64 failures_ = 0;
};

} // namespace parallel_copy
