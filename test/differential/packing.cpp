#include "packing.hpp"

#include "compressors.hpp"

#include <iconv.h>

namespace differential {

std::string compressed(Random& random, std::string_view bytes) {
    using namespace compressors;
    using Packer = std::string (*)(std::string_view);
    const Packer gzip = [](std::string_view plain) { return gzip_member(plain); };
    const Packer pack = random.pick<Packer>({gzip, zstd_frame<Checksum::none>, lz4_frame<Checksum::none>});
    std::string packed;
    while (random.percent(40)) {
        const std::size_t size = random.below(bytes.size() + 1);
        packed += pack(bytes.substr(0, size));
        bytes.remove_prefix(size);
    }
    return packed + pack(bytes);
}

std::optional<std::string> as_utf16(std::string_view utf8, bool big_endian) {
    std::string from = "\xef\xbb\xbf" + std::string(utf8);
    std::string to(2 * from.size(), '\0');
    char* next_in = from.data();
    char* next_out = to.data();
    std::size_t left_in = from.size();
    std::size_t left_out = to.size();
    iconv_t converter = iconv_open(big_endian ? "UTF-16BE" : "UTF-16LE", "UTF-8");
    iconv(converter, &next_in, &left_in, &next_out, &left_out);
    iconv_close(converter);
    to.resize(to.size() - left_out);
    return left_in == 0 ? std::optional(to) : std::nullopt;
}

} // namespace differential
