// "dialect auto": chooses the options that the statement does not give.
#pragma once

#include "command/request.hpp"
#include "input/input.hpp"

namespace parallel_copy {

// Adds its choices to the request and reports them, or raises an error if the input is ambiguous.
void choose_dialect(ParseState* parse, Relation target, List* columns, Input& input, Request& request);

} // namespace parallel_copy
