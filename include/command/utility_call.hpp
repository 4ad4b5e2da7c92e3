// A call of our utility hook, and what we owe to the hooks that were installed before it.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

extern "C" {
#include "tcop/utility.h"
}

namespace parallel_copy {

struct UtilityCall {
    // Hands the statement to the earlier hooks and the server. The second form is for a COPY.
    void pass_on() const;
    void pass_on_with(List* options) const;

    // Lets the earlier hooks see, log and refuse a COPY of these columns, and the server make its checks.
    // Nothing is opened. Returns a number of rows only if one of them has run the statement itself.
    std::optional<uint64> submit_for_approval(List* column_names) const;

    // Runs the load, and reports it to a pg_stat_statements whose utility hook is an earlier one.
    void measure(Action load, const uint64& rows) const;

    const CopyStmt& copy() const { return *castNode(CopyStmt, planned->utilityStmt); }
    bool has_earlier_hooks() const { return earlier_hook != nullptr; }

    ProcessUtility_hook_type earlier_hook;
    PlannedStmt* planned;
    const char* text;
    bool read_only_tree;
    ProcessUtilityContext context;
    ParamListInfo parameters;
    QueryEnvironment* environment;
    DestReceiver* destination;
    QueryCompletion* completion;
};

} // namespace parallel_copy
