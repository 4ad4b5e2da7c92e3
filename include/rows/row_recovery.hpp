// Lets a process go on after a row's error without a subtransaction, which workers cannot start before
// PostgreSQL 17.
//
// That is sound only for code that keeps no state in the server beyond memory and what a resource owner
// tracks. The planner makes sure that no other code runs.
#pragma once

#include "rows/row_program.hpp"
#include "server/action.hpp"
#include "server/row_owner.hpp"

namespace parallel_copy {

class RowRecovery {
public:
    explicit RowRecovery(RowProgram& program) : program_(program) {}

    // For a step of one row. What it holds when it fails is released.
    template <class Step>
    auto contain(Step step) {
        return row_owner_.contain(step);
    }

    // Runs the action in the rows' memory. Returns the row at which it failed, or nothing if it came to its
    // end. An error that is not the row's fault is raised.
    std::optional<Reject> catch_reject(Action action);
    // For a caller that has caught the error of a step itself.
    void recover();
    void close() { row_owner_.close(); }

private:
    RowProgram& program_;
    ResourceOwner lasting_owner_ = CurrentResourceOwner;
    RowOwner row_owner_;
    uint64 failures_ = 0;
};

} // namespace parallel_copy
