// Every kernel and every feed must find the model's rows, line numbers and errors.
#include "scan_fuzz_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy;
    ScanFuzzInput input(data, size);
    const Dialect dialect = input.take_dialect();
    const scan_checks::Feed feed = input.take_feed();
    for (const Kernel kernel : scan_checks::supported_kernels()) {
        abort_on_difference(scan_checks::check_rows(dialect, kernel, input.rest(), {}));
        abort_on_difference(scan_checks::check_rows(dialect, kernel, input.rest(), feed));
    }
    return 0;
}
