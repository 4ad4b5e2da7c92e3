#include "server/library.hpp"

#include "server/engine_path.hpp"

#include <sys/stat.h>

namespace parallel_copy {
namespace {

const char* preloaded_path = nullptr;
LibraryStamp loaded_stamp{};
bool is_inherited_by_workers = false;

std::optional<LibraryStamp> stamp_on_disk() {
    struct stat file {};
    if (stat(engine_path(preloaded_path), &file) != 0)
        return std::nullopt;
    return LibraryStamp{static_cast<uint64>(file.st_dev), static_cast<uint64>(file.st_ino),
                        static_cast<uint64>(file.st_size), static_cast<uint64>(file.st_mtime)};
}

} // namespace

void stamp_library(const char* preloaded_library) {
    preloaded_path = preloaded_library;
    loaded_stamp = stamp_on_disk().value_or(LibraryStamp{});
    is_inherited_by_workers = process_shared_preload_libraries_in_progress;
}

const char* library_path() {
    return preloaded_path;
}

LibraryStamp library_stamp() {
    return loaded_stamp;
}

bool workers_would_load_same_library() {
    return is_inherited_by_workers || stamp_on_disk() == loaded_stamp;
}

} // namespace parallel_copy
