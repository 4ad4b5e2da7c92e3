#include "server/postgres.hpp"

#include "model/settings.hpp"

extern "C" {
#include "utils/guc.h"
}

namespace parallel_copy::settings {
namespace {

constexpr int default_min_input_size = 1024 * 1024;
constexpr int default_chunk_size = 256 * 1024;
constexpr int default_cache_limit = 512 * 1024 * 1024 / BLCKSZ;
constexpr int max_chunk_size = 64 * 1024 * 1024;

const config_enum_entry fallback_actions[] = {{"silent", fallback_silent, false},
                                              {"notice", fallback_notice, false},
                                              {"error", fallback_error, false},
                                              {nullptr, 0, false}};

const config_enum_entry kernels[] = {
    {"auto", static_cast<int>(Kernel::automatic), false}, {"scalar", static_cast<int>(Kernel::scalar), false},
    {"avx2", static_cast<int>(Kernel::avx2), false},      {"avx512", static_cast<int>(Kernel::avx512), false},
    {"neon", static_cast<int>(Kernel::neon), false},      {nullptr, 0, false}};

int chosen_kernel = static_cast<int>(Kernel::automatic);

bool check_kernel(int* value, void** /*extra*/, GucSource /*source*/) {
    if (kernel_supported(static_cast<Kernel>(*value)))
        return true;
    GUC_check_errdetail("This processor cannot run that kernel.");
    return false;
}

} // namespace

int default_workers = 0;
int min_input_size = default_min_input_size;
int chunk_size = default_chunk_size;
int on_fallback = fallback_notice;
int cache_limit = default_cache_limit;

Kernel kernel() {
    return static_cast<Kernel>(chosen_kernel);
}

void define() {
    DefineCustomIntVariable("parallel_copy.default_workers",
                            "Sets the number of workers for a COPY FROM that names none.",
                            "0 leaves such statements to the server.", &default_workers, 0, 0, max_workers,
                            PGC_USERSET, 0, nullptr, nullptr, nullptr);
    DefineCustomIntVariable("parallel_copy.min_input_size", "Sets the least input for which workers start.",
                            "0 starts them for any input.", &min_input_size, default_min_input_size, 0,
                            static_cast<int>(MaxAllocSize / 2), PGC_USERSET, GUC_UNIT_BYTE, nullptr, nullptr,
                            nullptr);
    DefineCustomIntVariable("parallel_copy.chunk_size", "Sets the amount of input a worker takes at a time.",
                            "A chunk always holds whole rows.", &chunk_size, default_chunk_size, 1,
                            max_chunk_size, PGC_USERSET, GUC_UNIT_BYTE, nullptr, nullptr, nullptr);
    DefineCustomIntVariable("parallel_copy.cache_limit",
                            "Sets how much a load stores before it stops filling the kernel's cache.",
                            "-1 leaves that cache to the kernel.", &cache_limit, default_cache_limit, -1,
                            INT_MAX, PGC_USERSET, GUC_UNIT_BLOCKS, nullptr, nullptr, nullptr);
    DefineCustomEnumVariable(
        "parallel_copy.on_fallback", "Sets what happens when a load cannot use workers or gets none.",
        nullptr, &on_fallback, fallback_notice, fallback_actions, PGC_USERSET, 0, nullptr, nullptr, nullptr);
    DefineCustomEnumVariable("parallel_copy.kernel", "Sets the instruction set that scans the input.",
                             "\"auto\" takes the fastest that the processor has.", &chosen_kernel,
                             static_cast<int>(Kernel::automatic), kernels, PGC_USERSET, 0, check_kernel,
                             nullptr, nullptr);
    MarkGUCPrefixReserved("parallel_copy");
}

} // namespace parallel_copy::settings
