#include "packing.hpp"

#define ZLIB_CONST
#include <iconv.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

namespace differential {
namespace {

// More than any of the three needs.
std::string room_for(std::string_view bytes) {
    return std::string(bytes.size() + (bytes.size() / 8) + 70000, '\0');
}

std::string gzip_member(std::string_view bytes) {
    constexpr int window_with_gzip_header = 15 + 16;
    std::string packed = room_for(bytes);
    z_stream stream{};
    deflateInit2(&stream, 1, Z_DEFLATED, window_with_gzip_header, 8, Z_DEFAULT_STRATEGY);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

std::string zstd_frame(std::string_view bytes) {
    std::string packed = room_for(bytes);
    packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
    return packed;
}

std::string lz4_frame(std::string_view bytes) {
    std::string packed = room_for(bytes);
    packed.resize(LZ4F_compressFrame(packed.data(), packed.size(), bytes.data(), bytes.size(), nullptr));
    return packed;
}

} // namespace

std::string compressed(Random& random, std::string_view bytes) {
    const auto pack = random.pick({gzip_member, zstd_frame, lz4_frame});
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
