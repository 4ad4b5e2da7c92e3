// Whatever the encoder produces must save a quarter, and expand to its input.
#include "compress/pglz_encoder.hpp"

#include <cstdlib>
#include <vector>

namespace {

using Bytes = std::vector<std::uint8_t>;

// A strict reader of the format: at() aborts on a match that is cut short or that points outside the output.
Bytes expand(const Bytes& compressed) {
    Bytes plain;
    std::size_t next = 0;
    while (next < compressed.size()) {
        // The bit above the eight flags marks their end.
        unsigned flags = compressed.at(next++) | 0x100U;
        do {
            const unsigned first = compressed.at(next++);
            if ((flags & 1) == 0) {
                plain.push_back(static_cast<std::uint8_t>(first));
            } else {
                const std::size_t offset = first / 16 * 256 + compressed.at(next++);
                const std::size_t length = 3 + first % 16 + (first % 16 == 15 ? compressed.at(next++) : 0);
                for (std::size_t i = 0; i < length; ++i)
                    plain.push_back(plain.at(plain.size() - offset));
            }
            flags >>= 1;
        } while (flags > 1 && next < compressed.size());
    }
    return plain;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using parallel_copy::PglzEncoder;
    // Kept from input to input, as a worker keeps it from value to value.
    static PglzEncoder encoder;

    Bytes compressed(PglzEncoder::output_capacity(size));
    const std::int32_t compressed_size =
        encoder.compress(reinterpret_cast<const char*>(data), static_cast<std::int32_t>(size),
                         reinterpret_cast<char*>(compressed.data()));
    if (compressed_size < 0)
        return 0;
    compressed.resize(compressed_size);
    if (compressed.size() >= size * 3 / 4 || expand(compressed) != Bytes(data, data + size))
        std::abort();
    return 0;
}
