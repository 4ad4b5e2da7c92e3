// No kernel may vouch for an invalid byte, or stop long before the first.
#include "scan_fuzz_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy;
    ScanFuzzInput input(data, size);
    // Random bytes are soon invalid, so valid ones carry them to every place in the first blocks.
    std::string text(input.take_byte(), 'a');
    text.append(input.rest()).append(input_padding, 'a');
    for (const Kernel kernel : scan_checks::supported_kernels()) {
        abort_on_difference(scan_checks::check_encodings(kernel, input.rest()));
        abort_on_difference(scan_checks::check_encodings(kernel, text));
    }
    return 0;
}
