// The errors about compressed data and archives.
#pragma once

#include "server/action.hpp"
#include "source/source.hpp"

namespace parallel_copy {

// "format" is the name of the program that writes it, as in "gzip".
[[noreturn]] void raise_truncated(Source& source, const char* format);
[[noreturn]] void raise_corrupt(const Source& source, const char* format, const char* problem);
[[noreturn]] void raise_out_of_memory(const Source& source);
[[noreturn]] void raise_unreadable(const Source& source, const char* description, const char* remedy);
[[noreturn]] void raise_packed_twice(const Source& source, const char* description,
                                     const char* remedy = nullptr);

// For reading ahead of the load, which will meet any error again in its place. Returns false at an error
// other than a cancel. Nothing is undone, so "read" must take no lock, and the caller closes its files.
bool try_ahead(Action read);

} // namespace parallel_copy
