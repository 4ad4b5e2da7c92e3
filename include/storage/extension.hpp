// Makes a heap's file longer.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// Adds zeroed blocks without taking buffers for them, and returns the first.
BlockNumber extend_heap(Relation heap, BlockNumber count);

} // namespace parallel_copy
