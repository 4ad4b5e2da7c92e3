#include "server/subtransaction.hpp"

extern "C" {
#include "access/xact.h"
#include "pgstat.h"
#include "utils/resowner.h"
}

namespace parallel_copy {
namespace {

// Any abort ends the report of the command's progress.
void roll_back(ProgressCommandType command, Oid target) {
    RollbackAndReleaseCurrentSubTransaction();
    if (command == PROGRESS_COMMAND_INVALID)
        return;
    std::array<int, PGSTAT_NUM_PROGRESS_PARAM> numbers{};
    std::array<int64, PGSTAT_NUM_PROGRESS_PARAM> values{};
    std::iota(numbers.begin(), numbers.end(), 0);
    std::copy_n(MyBEEntry->st_progress_param, values.size(), values.begin());
    pgstat_progress_start_command(command, target);
    pgstat_progress_update_multi_param(numbers.size(), numbers.data(), values.data());
}

} // namespace

ErrorData* try_in_subtransaction(Action action, const bool* undo) {
    MemoryContext context = CurrentMemoryContext;
    ResourceOwner owner = CurrentResourceOwner;
    ProgressCommandType command = MyBEEntry->st_progress_command;
    Oid target = MyBEEntry->st_progress_command_target;
    ErrorData* volatile error = nullptr;

    BeginInternalSubTransaction(nullptr);
    MemoryContextSwitchTo(context);
    PG_TRY();
    action();
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        error = CopyErrorData();
        FlushErrorState();
    }
    PG_END_TRY();

    if (error != nullptr || (undo != nullptr && *undo))
        roll_back(command, target);
    else
        ReleaseCurrentSubTransaction();
    MemoryContextSwitchTo(context);
    CurrentResourceOwner = owner;
    return error;
}

} // namespace parallel_copy
