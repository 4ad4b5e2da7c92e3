// "dialect auto": chooses the options that the statement does not give.
#pragma once

#include "command/request.hpp"
#include "source/input.hpp"

namespace parallel_copy {

// Until the format is chosen, the options must suit CSV.
Request before_detection(Request request);

// What the statement says, of the server's options too. "assumed" is the plan for before_detection().
ReadingOptions given_options(const Request& request, const InputPlan& assumed);

// Adds its choices to the request and reports them, or raises an error if the input is ambiguous. Returns
// what the load is to verify.
Checks choose_dialect(Relation target, const InputPlan& assumed, Input& input, Request& request);

} // namespace parallel_copy
