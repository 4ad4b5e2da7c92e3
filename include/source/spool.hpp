// A temporary copy of what can be read only once. It counts against temp_file_limit, and an error removes it.
#pragma once

#include "source/source.hpp"

extern "C" {
#include "storage/fd.h"
}

namespace parallel_copy {

// It goes when it is closed, or with the transaction.
File create_spool_file();
// Writes the rest of the bytes, which come from "origin", at the offset. Returns the offset after them.
uint64 copy_to_spool(ByteStream& bytes, const Source& origin, File file, uint64 offset);

class Spool {
public:
    // Reads "bytes", which come from "origin", to their end.
    Spool(ByteStream& bytes, const Source& origin);

    // Any process may open it.
    const char* path() const { return path_; }
    // Of the origin.
    const char* description() const { return description_; }
    bool came_from_client() const { return came_from_client_; }
    void remove() const { FileClose(file_); }

private:
    const char* description_;
    bool came_from_client_;
    File file_;
    const char* path_;
};

} // namespace parallel_copy
