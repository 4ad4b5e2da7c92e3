// What the unit tests, the fuzzer and the differential test share to compress their inputs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

namespace compressors {

// More than gzip, zstd or lz4 needs.
inline std::string room_for(std::string_view bytes) {
    return std::string(bytes.size() + (bytes.size() / 8) + 70000, '\0');
}

inline std::string gzip_member(std::string_view bytes, int level = Z_BEST_SPEED,
                               int strategy = Z_DEFAULT_STRATEGY, gz_header* header = nullptr) {
    constexpr int window_with_gzip_header = MAX_WBITS + 16;
    std::string packed = room_for(bytes);
    z_stream stream{};
    deflateInit2(&stream, level, Z_DEFLATED, window_with_gzip_header, 8, strategy);
    if (header != nullptr)
        deflateSetHeader(&stream, header);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

enum class Checksum : std::uint8_t { none, of_content };

template <Checksum checksum>
std::string zstd_frame(std::string_view bytes) {
    std::string packed = room_for(bytes);
    ZSTD_CCtx* context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, checksum == Checksum::of_content ? 1 : 0);
    packed.resize(ZSTD_compress2(context, packed.data(), packed.size(), bytes.data(), bytes.size()));
    ZSTD_freeCCtx(context);
    return packed;
}

template <Checksum checksum>
std::string lz4_frame(std::string_view bytes) {
    std::string packed = room_for(bytes);
    LZ4F_preferences_t preferences{};
    if (checksum == Checksum::of_content)
        preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
    packed.resize(LZ4F_compressFrame(packed.data(), packed.size(), bytes.data(), bytes.size(), &preferences));
    return packed;
}

} // namespace compressors
