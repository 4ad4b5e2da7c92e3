// Makes the files of an input readable at any offset, and by any process. What is no plain file is spooled to
// a temporary one.
#pragma once

#include "model/input_plan.hpp"
#include "source/input_file.hpp"

extern "C" {
#include "storage/fd.h"
}

namespace parallel_copy {

class StoredFiles {
public:
    // Reads the file to its end, unless it is plain and regular.
    void add(InputFile& file);

    std::span<const StoredFile> files() const { return files_.span(); }
    std::span<const char> paths() const { return paths_.span(); }
    // Removes the temporary file, as an abort does too.
    void close();

private:
    void spool(InputFile& file);

    Array<StoredFile> files_;
    Array<char> paths_;
    File spool_ = 0; // One for all, each after the other.
    uint64 spool_size_ = 0;
};

// One of them, open until the current memory context goes.
class StoredFileReader {
public:
    // "paths" are those of all files.
    StoredFileReader(const StoredFile& file, std::span<const char> paths);

    void read(uint64 offset, std::span<char> bytes) const;

private:
    [[noreturn]] void raise_changed() const;

    const char* path_;
    uint64 start_;
    int descriptor_;
    MemoryContextCallback closing_{};
};

} // namespace parallel_copy
