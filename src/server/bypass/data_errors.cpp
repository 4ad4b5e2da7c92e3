#include "server/bypass/data_errors.hpp"

extern "C" {
#include "storage/bufmgr.h"
#include "storage/lwlock.h"
#include "utils/guc.h"
}

namespace parallel_copy {
namespace {

// Our errors have this as their function's name, which a worker's report keeps on its way to the leader.
constexpr const char* storage_mark = "parallel_copy_storage";

// The server's errors can be told only by their source files.
constexpr std::array<std::string_view, 5> storage_sources = {"md.c", "fd.c", "smgr.c", "bufmgr.c",
                                                             "buffile.c"};

} // namespace

bool comes_from_storage(const ErrorData& error) {
    if (error.funcname != nullptr && std::strcmp(error.funcname, storage_mark) == 0)
        return true;
    return error.filename != nullptr && std::ranges::count(storage_sources, error.filename) > 0;
}

bool is_data_error(int sqlstate) {
    switch (ERRCODE_TO_CATEGORY(sqlstate)) {
    case ERRCODE_CONNECTION_EXCEPTION:
        return sqlstate == ERRCODE_PROTOCOL_VIOLATION; // A binary value is too short.
    case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
        return sqlstate != ERRCODE_LOCK_NOT_AVAILABLE;
    case ERRCODE_SUCCESSFUL_COMPLETION:
    case ERRCODE_WARNING:
    case ERRCODE_TRANSACTION_ROLLBACK:
    case ERRCODE_INSUFFICIENT_RESOURCES:
    case ERRCODE_OPERATOR_INTERVENTION:
    case ERRCODE_SYSTEM_ERROR:
        return false;
    default:
        return sqlstate != ERRCODE_DATA_CORRUPTED && sqlstate != ERRCODE_INDEX_CORRUPTED;
    }
}

ErrorData* catch_data_error(Action action) {
    MemoryContext context = CurrentMemoryContext;
    Oid user = InvalidOid;
    int security_context = 0;
    GetUserIdAndSecContext(&user, &security_context);
    int settings_level = NewGUCNestLevel();
    ErrorData* volatile error = nullptr;

    PG_TRY();
    action();
    PG_CATCH();
    {
        if (!is_data_error(geterrcode()))
            PG_RE_THROW();
        MemoryContextSwitchTo(context);
        error = CopyErrorData();
        if (comes_from_storage(*error))
            PG_RE_THROW();
        FlushErrorState();

        HOLD_INTERRUPTS();
        LWLockReleaseAll();
        UnlockBuffers();
        RESUME_INTERRUPTS();
        // What runs next must not inherit the rights or settings of a function that failed.
        SetUserIdAndSecContext(user, security_context);
    }
    PG_END_TRY();

    AtEOXact_GUC(error == nullptr, settings_level);
    return error;
}

void raise_storage_error(const char* message, const char* path, int level) {
    errstart(level, TEXTDOMAIN);
    errcode_for_file_access();
    errmsg(message, path);
    errfinish(__FILE__, __LINE__, storage_mark);
    pg_unreachable();
}

} // namespace parallel_copy
