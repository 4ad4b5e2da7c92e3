// Chooses a kernel at run time.
#include "pure/scan/kernel.hpp"

#include "pure/scan/kernels/table.hpp"

#include <cstddef>
#include <initializer_list>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

// Null if this build or this CPU lacks the kernel.
const KernelTable* find_kernel(Kernel kernel) {
    if (!kernel_supported(kernel))
        return nullptr;
#if defined(__x86_64__)
    if (kernel == Kernel::avx2)
        return &avx2_kernel;
    if (kernel == Kernel::avx512)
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

const KernelChoices kernel_choices = [] {
    KernelChoices choices{};
    for (std::size_t index = 0; index < choices.size(); ++index)
        choices[index] = find_kernel_or_best(static_cast<Kernel>(index));
    return choices;
}();

} // namespace parallel_copy
