// The options that this extension adds to COPY FROM.
#pragma once

#include "command/request.hpp"

namespace parallel_copy {

bool names_own_option(List* options);

// For a statement that names one. What is not ours goes to the request's server_options.
void read_options(ParseState* parse, List* options, Request& request);

// Refuses options that contradict each other.
void check_options(const InputPlan& plan);

// The first option of the statement that the format does not have, or null.
const char* option_unsuited_to(const Format& format, const Request& request);
// Refuses an option that the format does not have. With "dialect auto" it is called when the format is known.
void check_options_of_format(const Request& request);

} // namespace parallel_copy
