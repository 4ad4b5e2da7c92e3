// The names by which the server knows us.
#pragma once

namespace parallel_copy::activation {

// Of the extension, its schema and the library.
constexpr const char* extension_name = "parallel_copy";

constexpr const char* shared_list = "shared_preload_libraries";
constexpr const char* session_list = "session_preload_libraries";
constexpr const char* local_list = "local_preload_libraries";

// The value that parallel_copy.conf gives to the local list.
constexpr const char* plugin_path = "$libdir/plugins/parallel_copy";

} // namespace parallel_copy::activation
