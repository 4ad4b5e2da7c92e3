#include "server/library.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

namespace parallel_copy {
namespace {

LibraryStamp loaded_stamp{};
bool is_inherited_by_workers = false;

std::optional<LibraryStamp> stamp_on_disk() {
    struct stat file {};
    if (stat(library_path(), &file) != 0)
        return std::nullopt;
    return LibraryStamp{static_cast<uint64>(file.st_dev), static_cast<uint64>(file.st_ino),
                        static_cast<uint64>(file.st_size), static_cast<uint64>(file.st_mtime)};
}

} // namespace

void stamp_library() {
    loaded_stamp = stamp_on_disk().value_or(LibraryStamp{});
    is_inherited_by_workers = process_shared_preload_libraries_in_progress;
    // A connection preloads us through a link, and our SQL functions name the file. Once a newer version has
    // replaced that, the server takes it for another library. The dynamic loader then hands it this one
    // again, if it knows us by that name too.
    dlopen(psprintf("%s/parallel_copy%s", pkglib_path, DLSUFFIX), RTLD_NOW | RTLD_NOLOAD);
}

const char* library_path() {
    Dl_info library{};
    if (dladdr(&loaded_stamp, &library) == 0)
        elog(ERROR, "could not find the file of parallel_copy");
    return library.dli_fname;
}

LibraryStamp library_stamp() {
    return loaded_stamp;
}

bool workers_would_load_same_library() {
    return is_inherited_by_workers || stamp_on_disk() == loaded_stamp;
}

} // namespace parallel_copy
