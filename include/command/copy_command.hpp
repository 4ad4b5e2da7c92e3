// Runs a COPY FROM in place of the server's DoCopy().
#pragma once

#include "command/request.hpp"
#include "command/utility_call.hpp"

namespace parallel_copy {

// Returns the number of rows stored, or nothing if the statement is to be passed on. It has then had no
// effect but the lock on its table.
std::optional<uint64> run_copy(ParseState* parse, const UtilityCall& call, Request request);

} // namespace parallel_copy
