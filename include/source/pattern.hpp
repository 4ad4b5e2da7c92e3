// The files that a pattern stands for.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

// Spark and Hadoop leave it beside their output. It has no rows.
constexpr std::string_view job_marker = "_SUCCESS";

struct ListedFile {
    const char* name; // Not always valid in the database's encoding.
    uint64 size;
    int64 modified; // In nanoseconds since 1970.
    uint64 inode;

    bool has_changed() const;
};

// It must be a regular file.
ListedFile describe_file(const char* name);

// Whether the name has wildcards, and is no file's own.
bool is_pattern(const char* name);

// In the order of the names' bytes. There is at least one, and all are regular files. Whatever could hide
// a match and cannot be examined is an error.
std::span<const ListedFile> list_files(const char* pattern);

// The same for a pattern or for the name of one file, and there may be none. The directory before the first
// wildcard must be there all the same.
std::span<const ListedFile> list_any_files(const char* name);

// Absolute, and without symbolic links or dots.
const char* real_path_of(const char* name);

} // namespace parallel_copy
