// Looks through the options of a COPY statement.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// The first of that name, or null.
DefElem* option_named(List* options, std::string_view name);

// The first whose name or value we do not know as the server's, or null.
DefElem* first_unknown_option(List* options);

} // namespace parallel_copy
