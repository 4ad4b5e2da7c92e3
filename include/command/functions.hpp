// The SQL functions that need the engine. Each leaves its rows in the call's result.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

void explain_function(FunctionCallInfo call);
void last_load_function(FunctionCallInfo call);
void retry_function(FunctionCallInfo call);

} // namespace parallel_copy
