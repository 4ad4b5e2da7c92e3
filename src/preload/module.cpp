// The preloaded library's entry points, and the hook through which COPY statements reach the engine.
#include "server/postgres.hpp"

#include "preload/activation.hpp"
#include "preload/engine_loader.hpp"
#include "server/copy_options.hpp"
#include "server/versions/common.hpp"

#include <dlfcn.h>

extern "C" {
#include "funcapi.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
#pragma GCC visibility pop
}

namespace parallel_copy {
namespace {

ProcessUtility_hook_type earlier_hook = nullptr;

// The engine has the last word, and may still leave the statement to the server.
bool may_be_ours(const CopyStmt& copy) {
    return copy.is_from && (current_settings().default_workers > 0 || versions::parallelism_is_forced() ||
                            first_unknown_option(copy.options) != nullptr);
}

void process_utility(PlannedStmt* planned, const char* text, bool read_only_tree,
                     ProcessUtilityContext context, ParamListInfo parameters, QueryEnvironment* environment,
                     DestReceiver* destination, QueryCompletion* completion) {
    HookCall call{earlier_hook, planned,     text,        read_only_tree, context,
                  parameters,   environment, destination, completion};
    Node* statement = planned->utilityStmt;
    if (IsA(statement, CopyStmt) && may_be_ours(*castNode(CopyStmt, statement))) {
        open_engine().copy(call);
        return;
    }
    bool discards_all =
        IsA(statement, DiscardStmt) && castNode(DiscardStmt, statement)->target == DISCARD_ALL;
    call.pass_on();
    if (discards_all && engine_if_open() != nullptr)
        engine_if_open()->discard_all();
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
    earlier_hook = std::exchange(ProcessUtility_hook, process_utility);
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
