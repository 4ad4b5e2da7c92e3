// The preloaded library's entry points, and the hook through which COPY statements reach the engine.
#include "server/postgres.hpp"

#include "preload/activation.hpp"
#include "preload/engine_loader.hpp"
#include "server/copy_options.hpp"
#include "server/timescaledb.hpp"
#include "server/versions/common.hpp"

#include <dlfcn.h>

extern "C" {
#include "funcapi.h"
#include "parser/analyze.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
#pragma GCC visibility pop
}

namespace parallel_copy {
namespace {

ProcessUtility_hook_type earlier_hook = nullptr;
ProcessUtility_hook_type overtaken_hook = nullptr; // Set once COPY goes to our second hook.
post_parse_analyze_hook_type earlier_analysis_hook = nullptr;

// The engine has the last word, and may still leave the statement to the server.
bool may_be_ours(Node* statement) {
    if (!IsA(statement, CopyStmt))
        return false;
    const CopyStmt& copy = *castNode(CopyStmt, statement);
    return copy.is_from && (current_settings().default_workers > 0 || versions::parallelism_is_forced() ||
                            first_unknown_option(copy.options) != nullptr);
}

template <bool is_second_hook>
void process_utility(PlannedStmt* planned, const char* text, bool read_only_tree,
                     ProcessUtilityContext context, ParamListInfo parameters, QueryEnvironment* environment,
                     DestReceiver* destination, QueryCompletion* completion) {
    HookCall call{is_second_hook ? overtaken_hook : earlier_hook,
                  planned,
                  text,
                  read_only_tree,
                  context,
                  parameters,
                  environment,
                  destination,
                  completion};
    Node* statement = planned->utilityStmt;
    if (is_second_hook == (overtaken_hook != nullptr) && may_be_ours(statement)) {
        open_engine().copy(call);
        return;
    }
    bool discards_all =
        IsA(statement, DiscardStmt) && castNode(DiscardStmt, statement)->target == DISCARD_ALL;
    call.pass_on();
    if (discards_all && engine_if_open() != nullptr)
        engine_if_open()->discard_all();
}

// TimescaleDB's loader opens its library when it first analyses a statement, which is after we were loaded.
// That library's hook would run a COPY into a hypertable without us, so we set another in front of it.
void overtake_timescaledb(ParseState* parse, Query* query, JumbleState* jumble) {
    if (earlier_analysis_hook != nullptr)
        earlier_analysis_hook(parse, query, jumble);
    static ProcessUtility_hook_type last_seen = process_utility<false>;
    if (std::exchange(last_seen, ProcessUtility_hook) != ProcessUtility_hook && overtaken_hook == nullptr &&
        timescaledb_is_loaded())
        overtaken_hook = std::exchange(ProcessUtility_hook, process_utility<true>);
}

// A connection preloads us through a link, and our SQL functions name the file. Once a newer version has
// replaced that, the server takes it for another library. The dynamic loader then hands it this one again, if
// it knows us by that name too.
void claim_file_name() {
    dlopen(psprintf("%s/parallel_copy%s", pkglib_path, DLSUFFIX), RTLD_NOW | RTLD_NOLOAD);
}

} // namespace
} // namespace parallel_copy

PARALLEL_COPY_EXPORT void _PG_init() {
    using namespace parallel_copy;
    static bool is_initialized = false;
    if (is_initialized)
        return;
    define_settings();
    is_initialized = true;
    claim_file_name();
    earlier_hook = std::exchange(ProcessUtility_hook, process_utility<false>);
    earlier_analysis_hook = std::exchange(post_parse_analyze_hook, overtake_timescaledb);
    install_activation_hooks();
    // Every process then inherits both libraries, whatever becomes of their files.
    if (process_shared_preload_libraries_in_progress)
        open_engine();
}

PARALLEL_COPY_EXPORT void parallel_copy_worker_main(dsm_segment* /*segment*/, shm_toc* contents) {
    parallel_copy::open_engine().run_worker(contents);
}

PARALLEL_COPY_FUNCTION(parallel_copy_explain) {
    parallel_copy::open_engine().explain(call);
    return 0;
}

PARALLEL_COPY_FUNCTION(parallel_copy_last_load) {
    if (const parallel_copy::Engine* engine = parallel_copy::engine_if_open())
        engine->last_load(call);
    else
        InitMaterializedSRF(call, 0);
    return 0;
}

PARALLEL_COPY_FUNCTION(parallel_copy_retry) {
    parallel_copy::open_engine().retry(call);
    return 0;
}
