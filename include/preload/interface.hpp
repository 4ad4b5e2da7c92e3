// All that the preloaded library and the engine know of each other.
//
// A connection can preload one build and, after an upgrade, open the engine of another. So raise the number
// in interface_version with any change to the layout or meaning of what is declared here, or of Settings.
#pragma once

#include "server/postgres.hpp"

#include "preload/settings.hpp"

extern "C" {
#include "storage/dsm.h"
#include "storage/shm_toc.h"
#include "tcop/utility.h"
}

namespace parallel_copy {

inline constexpr const char* interface_version = "interface 2 for PostgreSQL " PG_MAJORVERSION;

// A call of our utility hook.
struct HookCall {
    // Hands the statement to the earlier hooks and the server.
    void pass_on() const {
        (earlier_hook != nullptr ? earlier_hook : standard_ProcessUtility)(
            planned, text, read_only_tree, context, parameters, environment, destination, completion);
    }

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

struct Engine {
    const char* version; // Every build looks for it here.

    // Comes first, and once. Both arguments last as long as the process.
    void (*start)(const Settings* settings, const char* preloaded_library);
    // Runs a COPY FROM, or passes it on.
    void (*copy)(const HookCall& call);
    void (*run_worker)(shm_toc* contents);
    void (*explain)(FunctionCallInfo call);
    void (*last_load)(FunctionCallInfo call);
    void (*discard_all)();
    void (*retry)(FunctionCallInfo call);
};

// The engine's one exported symbol, which is an Engine.
inline constexpr const char* engine_symbol = "parallel_copy_engine";

static_assert(sizeof(Settings) == 32 && sizeof(HookCall) == 64 && sizeof(Engine) == 64,
              "the interface has changed: raise interface_version, and correct these sizes");

} // namespace parallel_copy
