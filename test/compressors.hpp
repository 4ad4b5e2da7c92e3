// What the unit tests, the fuzzer and the differential test share to compress their inputs.
#pragma once

#include <string>
#include <string_view>

#define ZLIB_CONST
#include <zlib.h>

namespace compressors {

// More than gzip, zstd or lz4 needs.
inline std::string room_for(std::string_view bytes) {
    return std::string(bytes.size() + (bytes.size() / 8) + 70000, '\0');
}

inline std::string gzip_member(std::string_view bytes) {
    constexpr int window_with_gzip_header = MAX_WBITS + 16;
    std::string packed = room_for(bytes);
    z_stream stream{};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_with_gzip_header, 8, Z_DEFAULT_STRATEGY);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

} // namespace compressors
