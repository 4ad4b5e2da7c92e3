// Every decoder must accept what the model accepts, with the same result.
#include "unit/decode_field.hpp"

#include <cstdio>
#include <cstdlib>

// The input is a numeric's precision (0 for none) and scale, two bytes to pad with, and then the field.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy;
    if (size < 4)
        return 0;
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    const std::int32_t typmod =
        data[0] == 0 ? -1 : decode_model::numeric_typmod(data[0], static_cast<std::int8_t>(data[1]));
    const std::string wrong(find_wrong_decoder(PaddedField(input.substr(4), input.substr(2, 2)), typmod));
    if (!wrong.empty()) {
        std::fprintf(stderr, "the decoder for %s differs from the model\n", wrong.c_str());
        std::abort();
    }
    return 0;
}
