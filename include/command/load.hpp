// Runs a COPY FROM whose source is open, in place of the server's CopyFrom().
#pragma once

#include "command/request.hpp"
#include "input/source.hpp"
#include "plan/planner.hpp"

namespace parallel_copy {

// Hands small input, and tables that workers cannot load, to CopyFrom(). Returns the number of rows stored.
uint64 load(Source& source, CopyFromState copy, const Request& request);

} // namespace parallel_copy
