// A custom setting that was set and has been undone still exists, and reads as an empty string. The server
// does not copy such a setting to workers, where it would read as NULL or be an error.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

// Their names as C strings, of which an empty one is the last.
std::span<const char> list_empty_placeholders();
void create_placeholders(const char* names);

} // namespace parallel_copy
