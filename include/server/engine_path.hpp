// Where the engine is installed.
#pragma once

namespace parallel_copy {

// It lies beside the preloaded library's file, wherever links and dynamic_library_path have led to that.
const char* engine_path(const char* preloaded_library);

} // namespace parallel_copy
