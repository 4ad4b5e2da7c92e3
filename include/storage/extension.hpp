// Makes a heap's file longer.
#pragma once

#include "storage/buffer_ring.hpp"

namespace parallel_copy {

// Adds zeroed blocks, and returns the first. With "buffers", it also puts them in the cache, which spares
// reading them. That is safe only while extending, and so takes time that other processes may wait for.
BlockNumber extend_heap(Relation heap, BlockNumber count, BufferRing* buffers);

} // namespace parallel_copy
