// Makes text that comes from outside, such as a file's name, fit for a message or a table.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

// A copy in which each byte that is not valid in the database's encoding is written as \xNN.
const char* printable(std::string_view text);

} // namespace parallel_copy
