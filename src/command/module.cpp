// The library's entry point, and the hook through which COPY statements reach it.
#include "server/postgres.hpp"

#include "command/activation.hpp"
#include "command/copy_command.hpp"
#include "command/settings.hpp"

extern "C" {
#include "access/xact.h"
#include "tcop/utility.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
#pragma GCC visibility pop
}

namespace parallel_copy {
namespace {

ProcessUtility_hook_type next_hook = nullptr;

// The original may be part of a cached plan.
PlannedStmt* with_options(const PlannedStmt* original, List* options) {
    auto* planned = static_cast<PlannedStmt*>(copyObjectImpl(original));
    castNode(CopyStmt, planned->utilityStmt)->options = static_cast<List*>(copyObjectImpl(options));
    return planned;
}

void process_utility(PlannedStmt* planned, const char* text, bool read_only_tree,
                     ProcessUtilityContext context, ParamListInfo parameters, QueryEnvironment* environment,
                     DestReceiver* destination, QueryCompletion* completion) {
    if (IsA(planned->utilityStmt, CopyStmt)) {
        const CopyStmt& statement = *castNode(CopyStmt, planned->utilityStmt);
        ParseState* parse = make_parsestate(nullptr);
        parse->p_sourcetext = text;
        parse->p_queryEnv = environment;

        if (std::optional<Request> request = read_request(parse, statement)) {
            request->bypasses_hooks = next_hook != nullptr;
            if (std::optional<uint64> rows = run_copy(parse, statement, *request)) {
                if (completion != nullptr)
                    SetQueryCompletion(completion, CMDTAG_COPY, *rows);
                CommandCounterIncrement();
                return;
            }
            planned = with_options(planned, request->server_options);
        }
    }
    (next_hook != nullptr ? next_hook : standard_ProcessUtility)(
        planned, text, read_only_tree, context, parameters, environment, destination, completion);
}

} // namespace
} // namespace parallel_copy

PARALLEL_COPY_EXPORT void _PG_init() {
    using namespace parallel_copy;
    settings::define();
    next_hook = std::exchange(ProcessUtility_hook, process_utility);
    install_activation_hooks();
}
