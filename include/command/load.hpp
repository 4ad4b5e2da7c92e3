// Runs a COPY FROM whose source is open, in place of the server's CopyFrom().
#pragma once

#include "command/request.hpp"
#include "settle/reject_log.hpp"
#include "source/input.hpp"

namespace parallel_copy {

// Hands small input, and tables that workers cannot load, to CopyFrom() if that can read the input. Returns
// the number of rows stored.
uint64 load(Input& input, CopyFromState copy, const Statement& statement, const Request& request,
            RejectLog* rejects);

} // namespace parallel_copy
