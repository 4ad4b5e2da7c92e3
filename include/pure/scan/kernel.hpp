// The instruction sets that the scanners are compiled for. All give the same results.
#pragma once

#include <cstdint>

namespace parallel_copy {

// "automatic" is the fastest that this CPU supports. "avx512" includes VBMI2 (Ice Lake, Zen 4 and later).
enum class Kernel : std::uint8_t { automatic, scalar, avx2, avx512, neon };

// A scanner that is given an unsupported kernel uses the automatic one.
bool kernel_supported(Kernel kernel);

} // namespace parallel_copy
