// Sixteen-byte vectors, which GCC and Clang turn into SSE2 or NEON without any CPU flag.
#pragma once

#include <cstdint>

namespace parallel_copy::vectors {

// A comparison yields -1 in the lanes where it holds, and 0 in the others.
using Int8x16 = std::int8_t __attribute__((vector_size(16)));
using Uint8x16 = std::uint8_t __attribute__((vector_size(16)));
using Uint16x8 = std::uint16_t __attribute__((vector_size(16)));
using Uint32x4 = std::uint32_t __attribute__((vector_size(16)));
using Uint64x2 = std::uint64_t __attribute__((vector_size(16)));
using Uint16x4 = std::uint16_t __attribute__((vector_size(8)));
using Uint8x8 = std::uint8_t __attribute__((vector_size(8)));

} // namespace parallel_copy::vectors
