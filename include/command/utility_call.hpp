// A call of our utility hook, and what we owe to the hooks that were installed before it.
#pragma once

#include "server/postgres.hpp"

#include "preload/interface.hpp"
#include "server/action.hpp"

namespace parallel_copy {

struct UtilityCall : HookCall {
    // Hands a COPY to the earlier hooks and the server, with these options in place of its own.
    void pass_on_with(List* options) const;

    // Lets the earlier hooks see, log and refuse a COPY of these columns, and the server make its checks.
    // Nothing is opened. Returns a number of rows only if one of them has run the statement itself.
    // Citus refuses WHERE and ON_ERROR, which it never has to follow, so it is shown a bare statement.
    std::optional<uint64> submit_for_approval(List* column_names, bool is_bare) const;

    // The same for a table that is yet to be created. The server stops where it does not find it.
    void submit_without_table() const;

    // Runs the load, and reports it to a pg_stat_statements whose utility hook is an earlier one.
    void measure(Action load, const uint64& rows) const;

    const CopyStmt& copy() const { return *castNode(CopyStmt, planned->utilityStmt); }
    bool has_earlier_hooks() const { return earlier_hook != nullptr; }

private:
    ErrorData* try_out(List* column_names, bool is_bare, QueryCompletion& outcome) const;
};

// For a statement that an earlier hook has run itself.
[[noreturn]] void raise_option_ignored(const char* option);

} // namespace parallel_copy
