#include "preload/settings.hpp"

extern "C" {
#include "catalog/objectaccess.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
}

namespace parallel_copy {
namespace {

constexpr int max_chunk_size = 64 * 1024 * 1024;

const config_enum_entry fallback_actions[] = {{"silent", fallback_silent, false},
                                              {"notice", fallback_notice, false},
                                              {"error", fallback_error, false},
                                              {nullptr, 0, false}};

const config_enum_entry kernels[] = {
    {"auto", static_cast<int>(Kernel::automatic), false}, {"scalar", static_cast<int>(Kernel::scalar), false},
    {"avx2", static_cast<int>(Kernel::avx2), false},      {"avx512", static_cast<int>(Kernel::avx512), false},
    {"neon", static_cast<int>(Kernel::neon), false},      {nullptr, 0, false}};

constinit Settings current;

bool check_kernel(int* value, void** /*extra*/, GucSource /*source*/) {
    if (kernel_supported(static_cast<Kernel>(*value)))
        return true;
    GUC_check_errdetail("This processor cannot run that kernel.");
    return false;
}

object_access_hook_type earlier_access_hook = nullptr;

// The server does not tell whether random() follows a seed of the user's.
void watch_for_setseed(ObjectAccessType access, Oid catalog, Oid object, int sub_id, void* argument) {
    if (earlier_access_hook != nullptr)
        earlier_access_hook(access, catalog, object, sub_id, argument);
    if (access == OAT_FUNCTION_EXECUTE && object == F_SETSEED)
        current.has_called_setseed = true;
}

} // namespace

const Settings& current_settings() {
    return current;
}

void define_settings() {
    constexpr Settings initial;
    DefineCustomIntVariable(
        "parallel_copy.default_workers", "Sets the number of workers for a COPY FROM that names none.",
        "0 leaves such statements to the server.", &current.default_workers, initial.default_workers, 0,
        Settings::max_workers, PGC_USERSET, 0, nullptr, nullptr, nullptr);
    DefineCustomIntVariable("parallel_copy.min_input_size", "Sets the least input for which workers start.",
                            "0 starts them for any input.", &current.min_input_size, initial.min_input_size,
                            0, static_cast<int>(MaxAllocSize / 2), PGC_USERSET, GUC_UNIT_BYTE, nullptr,
                            nullptr, nullptr);
    DefineCustomIntVariable("parallel_copy.chunk_size", "Sets the amount of input a worker takes at a time.",
                            "A chunk always holds whole rows.", &current.chunk_size, initial.chunk_size, 1,
                            max_chunk_size, PGC_USERSET, GUC_UNIT_BYTE, nullptr, nullptr, nullptr);
    DefineCustomIntVariable("parallel_copy.cache_limit",
                            "Sets how much a load stores before it stops filling the kernel's cache.",
                            "-1 leaves that cache to the kernel.", &current.cache_limit, initial.cache_limit,
                            -1, INT_MAX, PGC_USERSET, GUC_UNIT_BLOCKS, nullptr, nullptr, nullptr);
    DefineCustomIntVariable(
        "parallel_copy.log_min_duration", "Sets the least duration of a load whose summary is logged.",
        "-1 logs no load, and 0 logs all.", &current.log_min_duration, initial.log_min_duration, -1, INT_MAX,
        PGC_SUSET, GUC_UNIT_MS, nullptr, nullptr, nullptr);
    DefineCustomEnumVariable("parallel_copy.on_fallback",
                             "Sets what happens when a load cannot use workers or gets none.", nullptr,
                             &current.on_fallback, initial.on_fallback, fallback_actions, PGC_USERSET, 0,
                             nullptr, nullptr, nullptr);
    DefineCustomEnumVariable("parallel_copy.kernel", "Sets the instruction set that scans the input.",
                             "\"auto\" takes the fastest that the processor has.", &current.chosen_kernel,
                             initial.chosen_kernel, kernels, PGC_USERSET, 0, check_kernel, nullptr, nullptr);
    MarkGUCPrefixReserved("parallel_copy");
    earlier_access_hook = std::exchange(object_access_hook, watch_for_setseed);
}

} // namespace parallel_copy
