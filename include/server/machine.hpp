// Facts about the machine that the server runs on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <unistd.h>

namespace parallel_copy {

inline std::size_t core_count() {
    return std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
}

} // namespace parallel_copy
