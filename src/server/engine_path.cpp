#include "server/postgres.hpp"

#include "server/engine_path.hpp"

namespace parallel_copy {

const char* engine_path(const char* preloaded_library) {
    std::array<char, PATH_MAX> resolved{};
    const char* directory = pkglib_path;
    if (realpath(preloaded_library, resolved.data()) != nullptr) {
        get_parent_directory(resolved.data());
        directory = resolved.data();
    }
    return psprintf("%s/parallel_copy_engine%s", directory, DLSUFFIX);
}

} // namespace parallel_copy
