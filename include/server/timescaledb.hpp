// What can be told of TimescaleDB without its catalog.
#pragma once

#include "server/postgres.hpp"

#include <dlfcn.h>

extern "C" {
#include "utils/reltrigger.h"
}

namespace parallel_copy {

// Null if no library of this process has it.
template <class Function>
Function* find_symbol(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// Its loader calls this function in the library of any version.
inline bool timescaledb_is_loaded() {
    return find_symbol<Datum(FunctionCallInfo)>("ts_post_load_init") != nullptr;
}

// Older versions keep rows out of a hypertable's own heap with a trigger, and watch them for continuous
// aggregates with another.
inline bool is_timescaledbs_own(const Trigger& trigger) {
    const std::string_view name = trigger.tgname;
    return name == "ts_insert_blocker" || name == "ts_cagg_invalidation_trigger";
}

} // namespace parallel_copy
