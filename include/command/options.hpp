// The options that this extension adds to COPY FROM.
#pragma once

#include "command/request.hpp"

namespace parallel_copy {

// For a statement that names "parallel". What is not ours goes to the request's server_options.
void read_options(ParseState* parse, List* options, Request& request);

// Refuses options that contradict each other.
void check_options(const Request& request);

} // namespace parallel_copy
