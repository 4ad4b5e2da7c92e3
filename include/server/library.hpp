// Tells whether workers would run the build of the engine that this process has loaded.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// Identifies the engine's file. Builds read each other's stamp, so its layout must never change.
struct LibraryStamp {
    uint64 device;
    uint64 inode;
    uint64 size;
    uint64 modified;

    bool operator==(const LibraryStamp&) const = default;
};

// Call once, when the engine has been opened.
void stamp_library(const char* preloaded_library);

// Of the preloaded library, in which workers start. They would look for a bare name in dynamic_library_path,
// which need not lead to it.
const char* library_path();
LibraryStamp library_stamp();
bool workers_would_load_same_library();

} // namespace parallel_copy
