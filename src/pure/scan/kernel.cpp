// Chooses a kernel at run time.
#include "pure/scan/kernel.hpp"

#include "pure/scan/kernels/table.hpp"

#include <cstddef>
#include <initializer_list>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

#if defined(__x86_64__)
// Not every compiler's __builtin_cpu_supports() knows it.
bool has_lzcnt() {
    static const bool has = [] {
        unsigned ecx = 0;
        unsigned other = 0;
        return __get_cpuid(0x80000001, &other, &other, &ecx, &other) != 0 && (ecx & bit_LZCNT) != 0;
    }();
    return has;
}
#endif

// Null if this build or this CPU lacks the kernel.
const KernelTable* find_kernel(Kernel kernel) {
#if defined(__x86_64__)
    // These tests also ask whether the operating system saves the vector registers.
    __builtin_cpu_init();
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                          __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt") &&
                          __builtin_cpu_supports("pclmul") && has_lzcnt();
    const bool has_avx512 =
        has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2");
    if (kernel == Kernel::avx2 && has_avx2)
        return &avx2_kernel;
    if (kernel == Kernel::avx512 && has_avx512)
        return &avx512_kernel;
#elif defined(__aarch64__) && defined(__AARCH64EL__)
    if (kernel == Kernel::neon)
        return &neon_kernel;
#endif
    return kernel == Kernel::scalar ? &scalar_kernel : nullptr;
}

const KernelTable* find_kernel_or_best(Kernel wanted) {
    for (const Kernel kernel : {wanted, Kernel::avx512, Kernel::avx2, Kernel::neon}) {
        if (const KernelTable* table = find_kernel(kernel))
            return table;
    }
    return &scalar_kernel;
}

} // namespace

bool kernel_supported(Kernel kernel) {
    return kernel == Kernel::automatic || find_kernel(kernel) != nullptr;
}

const KernelChoices kernel_choices = [] {
    KernelChoices choices{};
    for (std::size_t index = 0; index < choices.size(); ++index)
        choices[index] = find_kernel_or_best(static_cast<Kernel>(index));
    return choices;
}();

} // namespace parallel_copy
