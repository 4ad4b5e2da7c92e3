#include "preload/engine_loader.hpp"

#include "server/engine_path.hpp"

#include <dlfcn.h>

namespace parallel_copy {
namespace {

const Engine* opened = nullptr;

const char* own_path() {
    Dl_info library{};
    if (dladdr(static_cast<void*>(&opened), &library) == 0)
        elog(ERROR, "could not find the file of parallel_copy");
    return library.dli_fname;
}

[[noreturn]] void refuse(const char* path, const char* version) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("the engine of parallel_copy does not match the library that this connection has loaded"),
            errdetail("The file \"%s\" has %s, and the library has %s.", path, version, interface_version),
            errhint("Use a new connection. If that fails too, install parallel_copy again."));
    pg_unreachable();
}

} // namespace

// If the server's loader opened the file, every worker of the connection's later queries would open it too,
// and the symbols of the libraries that it links would become global.
const Engine& open_engine() {
    if (opened != nullptr)
        return *opened;

    const char* path = engine_path(own_path());
    void* file = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (file == nullptr) {
        const char* reason = dlerror();
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("could not load the engine of parallel_copy: %s", reason),
                errhint("Install parallel_copy again."));
    }
    const auto* engine = static_cast<const Engine*>(dlsym(file, engine_symbol));
    if (engine == nullptr || std::strcmp(engine->version, interface_version) != 0)
        refuse(path, engine != nullptr ? engine->version : "no interface");
    engine->start(&current_settings(), own_path());
    opened = engine;
    return *engine;
}

const Engine* engine_if_open() {
    return opened;
}

} // namespace parallel_copy
