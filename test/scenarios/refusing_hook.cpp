// A library whose utility hook refuses COPY ... FROM PROGRAM, as hardening extensions do. It runs any COPY
// into a table named "taken" itself, by doing nothing.
#include "server/postgres.hpp"

extern "C" {
#include "tcop/utility.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
#pragma GCC visibility pop
}

namespace {

ProcessUtility_hook_type earlier_hook = nullptr;

template <class... Arguments>
void process_utility(PlannedStmt* planned, Arguments... arguments) {
    if (IsA(planned->utilityStmt, CopyStmt)) {
        const CopyStmt& copy = *castNode(CopyStmt, planned->utilityStmt);
        if (copy.is_program)
            ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE), errmsg("the hook refuses programs"));
        if (copy.relation != nullptr && std::strcmp(copy.relation->relname, "taken") == 0)
            return;
        ereport(NOTICE, errmsg("the hook saw a COPY"));
    }
    (earlier_hook != nullptr ? earlier_hook : standard_ProcessUtility)(planned, arguments...);
}

} // namespace

PARALLEL_COPY_EXPORT void _PG_init() {
    earlier_hook = ProcessUtility_hook;
    ProcessUtility_hook = process_utility;
}
