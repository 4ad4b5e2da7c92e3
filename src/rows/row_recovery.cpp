#include "rows/row_recovery.hpp"

#include "server/bypass/data_errors.hpp"

namespace parallel_copy {
namespace {

constexpr uint64 failures_between_resets = 256;

} // namespace

void RowRecovery::recover() {
    CurrentResourceOwner = lasting_owner_;
    row_owner_.recover();
}

std::optional<Reject> RowRecovery::catch_reject(Action action) {
    MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
    ErrorData* error = catch_data_error(action);
    std::optional<Reject> reject;
    if (error != nullptr) {
        recover();
        reject = program_.reject_row(*error);
        if (!reject)
            ReThrowError(error);
        // A function that fails does not free what it has used of its own memory.
        if (++failures_ % failures_between_resets == 0)
            program_.forget_function_state();
    }
    MemoryContextSwitchTo(outer);
    return reject;
}

} // namespace parallel_copy
