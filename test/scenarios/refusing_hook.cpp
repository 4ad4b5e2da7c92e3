// A library whose utility hook refuses COPY ... FROM PROGRAM, as hardening extensions do. It runs any COPY
// into a table named "taken" itself, by doing nothing. Once refusing_hook.audit is set, it reports each check
// of rights. With the setting of pg_parquet, it takes the files that pg_parquet would.
#include "server/postgres.hpp"

extern "C" {
#include "access/xact.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/guc.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
#pragma GCC visibility pop
}

namespace {

ProcessUtility_hook_type earlier_hook = nullptr;

bool is_for_pg_parquet(const CopyStmt& copy) {
    const char* is_enabled = GetConfigOption("pg_parquet.enable_copy_hooks", true, false);
    return is_enabled != nullptr && std::strcmp(is_enabled, "on") == 0 && copy.filename != nullptr &&
           std::string_view(copy.filename).ends_with(".parquet");
}

template <class... Arguments>
void process_utility(PlannedStmt* planned, Arguments... arguments) {
    if (IsA(planned->utilityStmt, CopyStmt)) {
        const CopyStmt& copy = *castNode(CopyStmt, planned->utilityStmt);
        if (copy.is_program)
            ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE), errmsg("the hook refuses programs"));
        if (is_for_pg_parquet(copy))
            ereport(ERROR, errmsg("pg_parquet has the statement"));
        if (copy.relation != nullptr && std::strcmp(copy.relation->relname, "taken") == 0)
            return;
        ereport(NOTICE, errmsg("the hook saw a COPY"));
    }
    (earlier_hook != nullptr ? earlier_hook : standard_ProcessUtility)(planned, arguments...);
}

template <class... Arguments>
bool audit(Arguments...) {
    if (GetConfigOption("refusing_hook.audit", true, false) != nullptr)
        ereport(NOTICE, errmsg("the hook saw a check of rights"));
    return true;
}

void linger(XactEvent event, void*) {
    if (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT)
        return;
    while (QueryCancelPending == 0 && ProcDiePending == 0)
        pg_usleep(10000);
    QueryCancelPending = 0;
}

} // namespace

// Holds a table's extension lock until it is cancelled, which no statement of the server does.
PARALLEL_COPY_FUNCTION(hold_extension_lock) {
    LockRelationForExtension(RelationIdGetRelation(DatumGetObjectId(call->args[0].value)), ExclusiveLock);
    for (;;) {
        CHECK_FOR_INTERRUPTS();
        pg_usleep(10000);
    }
}

// From now on, the session's transactions keep their locks after their end, until they are cancelled.
PARALLEL_COPY_FUNCTION(linger_with_locks) {
    RegisterXactCallback(linger, nullptr);
    return 0;
}

PARALLEL_COPY_EXPORT void _PG_init() {
    earlier_hook = ProcessUtility_hook;
    ProcessUtility_hook = process_utility;
    ExecutorCheckPerms_hook = audit;
}
