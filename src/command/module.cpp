// The library's entry point, and the hook through which COPY statements reach it.
#include "server/postgres.hpp"

#include "command/copy_command.hpp"
#include "model/settings.hpp"
#include "preload/activation.hpp"
#include "run/load_record.hpp"
#include "server/library.hpp"

extern "C" {
#include "access/xact.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
#pragma GCC visibility pop
}

namespace parallel_copy {
namespace {

ProcessUtility_hook_type earlier_hook = nullptr;

void process_copy(const UtilityCall& call) {
    ParseState* parse = make_parsestate(nullptr);
    parse->p_sourcetext = call.text;
    parse->p_queryEnv = call.environment;

    std::optional<Request> request = read_request(parse, call.copy());
    if (!request) {
        call.pass_on();
    } else if (std::optional<uint64> rows = run_copy(parse, call, *request)) {
        if (call.completion != nullptr)
            SetQueryCompletion(call.completion, CMDTAG_COPY, *rows);
        CommandCounterIncrement();
    } else {
        call.pass_on_with(request->server_options);
    }
}

void process_utility(PlannedStmt* planned, const char* text, bool read_only_tree,
                     ProcessUtilityContext context, ParamListInfo parameters, QueryEnvironment* environment,
                     DestReceiver* destination, QueryCompletion* completion) {
    UtilityCall call{earlier_hook, planned,     text,        read_only_tree, context,
                     parameters,   environment, destination, completion};
    Node* statement = planned->utilityStmt;
    if (IsA(statement, CopyStmt)) {
        process_copy(call);
        return;
    }
    bool discards_all =
        IsA(statement, DiscardStmt) && castNode(DiscardStmt, statement)->target == DISCARD_ALL;
    call.pass_on();
    if (discards_all)
        LoadRecord::forget_last();
}

} // namespace
} // namespace parallel_copy

PARALLEL_COPY_EXPORT void _PG_init() {
    using namespace parallel_copy;
    static bool is_initialized = false;
    if (is_initialized)
        return;
    define_settings();
    settings = &current_settings();
    is_initialized = true;
    stamp_library();
    earlier_hook = std::exchange(ProcessUtility_hook, process_utility);
    install_activation_hooks();
}
