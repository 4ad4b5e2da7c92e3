// The engine's view of the parallel_copy.* settings.
#pragma once

#include "preload/settings.hpp"

namespace parallel_copy {

// They belong to the preloaded library, which hands them over when it opens the engine.
inline const Settings* settings = nullptr;

} // namespace parallel_copy
