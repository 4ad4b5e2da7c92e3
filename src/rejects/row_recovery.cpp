#include "rejects/row_recovery.hpp"

namespace parallel_copy {
namespace {

constexpr const char* owner_name = "parallel_copy row";
constexpr uint64 failures_between_resets = 256;

} // namespace

RowRecovery::RowRecovery(ChunkReader& reader)
    : reader_(reader), row_owner_(ResourceOwnerCreate(lasting_owner_, owner_name)) {}

void RowRecovery::release_row_owner(bool succeeded) {
    for (ResourceReleasePhase phase :
         {RESOURCE_RELEASE_BEFORE_LOCKS, RESOURCE_RELEASE_LOCKS, RESOURCE_RELEASE_AFTER_LOCKS}) {
        // Locks are handed to the parent in either case.
        ResourceOwnerRelease(row_owner_, phase, succeeded || phase == RESOURCE_RELEASE_LOCKS, false);
    }
    ResourceOwnerDelete(row_owner_);
}

std::optional<Reject> RowRecovery::catch_reject(Action action) {
    MemoryContext outer = MemoryContextSwitchTo(reader_.row_memory());
    ErrorData* error = catch_data_error(action);
    CurrentResourceOwner = lasting_owner_;
    std::optional<Reject> reject;
    if (error != nullptr) {
        release_row_owner(false);
        row_owner_ = ResourceOwnerCreate(lasting_owner_, owner_name);
        reject = reader_.reject_row(*error);
        if (!reject)
            ReThrowError(error);
        // A function that fails does not free what it has used of its own memory.
        if (++failures_ % failures_between_resets == 0)
            reader_.forget_function_state();
    }
    MemoryContextSwitchTo(outer);
    return reject;
}

} // namespace parallel_copy
