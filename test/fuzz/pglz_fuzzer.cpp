// The encoder must give the server's bytes, and give up where the server does.
#include "pure/pglz/encoder.hpp"

#include "unit/pglz_oracle.hpp"

#include <cstdlib>
#include <vector>

namespace {

void compare(const std::vector<char>& value) {
    using parallel_copy::PglzEncoder;
    // Kept from input to input, as a worker keeps it from value to value.
    static PglzEncoder encoder;

    std::vector<char> out(PglzEncoder::output_capacity(value.size()));
    const std::int32_t size =
        encoder.compress(value.data(), static_cast<std::int32_t>(value.size()), out.data());
    const auto expected = parallel_copy::compress_as_server({value.data(), value.size()});
    if (size < 0 ? expected.has_value() : expected != std::string_view(out.data(), size))
        std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    compare(std::vector<char>(data, data + size));

    // Spelt with its first four bytes, a short input makes a value with long chains that outgrows the window.
    std::vector<char> spelt(4 * size);
    for (std::size_t i = 0; i < spelt.size(); ++i)
        spelt[i] = static_cast<char>(data[(data[i / 4] >> (i % 4 * 2)) % 4 % size]);
    compare(spelt);
    return 0;
}
