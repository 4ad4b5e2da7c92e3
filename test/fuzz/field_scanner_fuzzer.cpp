// Every kernel must find the model's field ends and values.
#include "scan_fuzz_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy;
    ScanFuzzInput input(data, size);
    const Dialect dialect = input.take_dialect();
    for (const Kernel kernel : scan_checks::supported_kernels())
        abort_on_difference(scan_checks::check_fields(dialect, kernel, input.rest()));
    return 0;
}
