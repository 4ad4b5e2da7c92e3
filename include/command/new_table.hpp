// "create_table": makes a table that holds all of the input.
#pragma once

#include "command/request.hpp"
#include "command/utility_call.hpp"

namespace parallel_copy {

// Returns null if the table is there, or if the request's feed has nothing. Else it has opened the input,
// which is at its start again, and has put any format that it detected in the request.
Input* create_absent_table(ParseState* parse, const UtilityCall& call, Request& request);

} // namespace parallel_copy
