// A temporary file that any process of the load can open. It counts against temp_file_limit, and is removed
// with the load's shared memory at the latest.
#pragma once

#include "server/memory.hpp"

extern "C" {
#include "storage/sharedfileset.h"
}

namespace parallel_copy {

enum class FileKind : uint8 { large_row, sorted_runs, run_list, combined_runs, row_texts, unpacked };

class SharedFile {
public:
    SharedFile() = default;

    // "number" tells the files of one kind apart.
    static SharedFile create(SharedFileSet* set, FileKind kind, uint64 number);
    static SharedFile open(SharedFileSet* set, FileKind kind, uint64 number);
    static void remove(SharedFileSet* set, FileKind kind, uint64 number);

    bool is_open() const { return file_ > 0; }
    uint64 size() const { return size_; }

    void append(std::span<const char> bytes);
    void read(uint64 offset, std::span<char> bytes) const;
    void close();

private:
    SharedFile(File file, uint64 size) : file_(file), size_(size) {}

    File file_ = 0;
    uint64 size_ = 0;
};

} // namespace parallel_copy
