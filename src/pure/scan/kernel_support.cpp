// Asks the processor which kernels it can run. This links without the kernels.
#include "pure/scan/kernel.hpp"

#include <optional>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "pure/base/no_server.hpp"

namespace parallel_copy {

#if defined(__x86_64__)
namespace {

// Not every compiler's __builtin_cpu_supports() knows it.
bool has_lzcnt() {
    // A static with an initialiser would need the C++ library's guard.
    static constinit std::optional<bool> has;
    if (!has) {
        unsigned ecx = 0;
        unsigned other = 0;
        has = __get_cpuid(0x80000001, &other, &other, &ecx, &other) != 0 && (ecx & bit_LZCNT) != 0;
    }
    return *has;
}

// These tests also ask whether the operating system saves the vector registers.
bool has_avx2() {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt") &&
           __builtin_cpu_supports("pclmul") && has_lzcnt();
}

} // namespace
#endif

bool kernel_supported(Kernel kernel) {
#if defined(__x86_64__)
    if (kernel == Kernel::avx2)
        return has_avx2();
    if (kernel == Kernel::avx512)
        return has_avx2() && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2");
#elif defined(__aarch64__) && defined(__AARCH64EL__)
    if (kernel == Kernel::neon)
        return true;
#endif
    return kernel == Kernel::automatic || kernel == Kernel::scalar;
}

} // namespace parallel_copy
