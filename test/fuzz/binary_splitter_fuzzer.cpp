// Every feed must find the model's rows of binary input.
#include "scan_fuzz_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy;
    ScanFuzzInput input(data, size);
    const int field_count = BinarySplitter::any_count + static_cast<int>(input.take_byte() % 5);
    const scan_checks::Feed feed = input.take_feed();
    abort_on_difference(scan_checks::check_binary_rows(field_count, input.rest(), {}));
    abort_on_difference(scan_checks::check_binary_rows(field_count, input.rest(), feed));
    return 0;
}
