#include "pure/parquet/codecs.hpp"

#include "pure/base/big_endian.hpp"
#include "pure/unpack/decompressor_libraries.hpp"

#include <brotli/decode.h>
#include <isa-l/crc.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

using Result = std::optional<std::size_t>;

Result lack_memory(Host& host) {
    host.fail("A page could not be decompressed.", FaultKind::out_of_memory);
    return std::nullopt;
}

Result from_snappy(std::span<const char> input, std::span<char> output) {
    std::size_t size = output.size();
    return snappy_uncompress(input.data(), input.size(), output.data(), &size) == SNAPPY_OK ? Result(size)
                                                                                            : std::nullopt;
}

// There may be several members.
Result from_gzip(Host& host, std::span<const char> input, std::span<char> output) {
    void* context = gzip_library.open();
    if (context == nullptr)
        return lack_memory(host);
    std::size_t size = 0;
    LibraryStep step;
    do {
        step = gzip_library.run(context, input, output.subspan(size));
        input = input.subspan(step.consumed);
        size += step.produced;
    } while (step.problem == nullptr && size < output.size() &&
             (step.ended_member ? !input.empty() : step.consumed + step.produced > 0));
    gzip_library.close(context);
    return step.problem == nullptr && (step.ended_member || size == output.size()) ? Result(size)
                                                                                   : std::nullopt;
}

Result from_brotli(Host& host, std::span<const char> input, std::span<char> output) {
    BrotliDecoderState* state = BrotliDecoderCreateInstance(nullptr, nullptr, nullptr);
    if (state == nullptr)
        return lack_memory(host);
    std::size_t unread = input.size();
    std::size_t room = output.size();
    const auto* in = reinterpret_cast<const std::uint8_t*>(input.data());
    auto* out = reinterpret_cast<std::uint8_t*>(output.data());
    const BrotliDecoderResult result =
        BrotliDecoderDecompressStream(state, &unread, &in, &room, &out, nullptr);
    BrotliDecoderDestroyInstance(state);
    return result == BROTLI_DECODER_RESULT_SUCCESS || result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT
               ? Result(output.size() - room)
               : std::nullopt;
}

Result from_zstd(Host& host, std::span<const char> input, std::span<char> output) {
    const std::size_t size = ZSTD_decompress(output.data(), output.size(), input.data(), input.size());
    if (ZSTD_isError(size) == 0)
        return size;
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
        return lack_memory(host);
    return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? Result(output.size()) : std::nullopt;
}

Result from_lz4(std::span<const char> input, std::span<char> output) {
    const int size = LZ4_decompress_safe(input.data(), output.data(), static_cast<int>(input.size()),
                                         static_cast<int>(output.size()));
    return size >= 0 ? Result(size) : std::nullopt;
}

// Each frame has the size of its content, and then blocks that begin with their own sizes.
Result from_hadoop_lz4(std::span<const char> input, std::span<char> output) {
    auto take_size = [&]() -> std::size_t {
        if (input.size() < sizeof(std::uint32_t))
            return UINT32_MAX;
        const auto size = load_big_endian<std::uint32_t>(input.data());
        input = input.subspan(sizeof(size));
        return size;
    };
    std::size_t size = 0;
    while (!input.empty()) {
        const std::size_t frame_end = size + take_size();
        if (frame_end > output.size())
            return std::nullopt;
        while (size < frame_end) {
            const std::size_t block = take_size();
            const Result produced = block <= input.size()
                                        ? from_lz4(input.first(block), output.first(frame_end).subspan(size))
                                        : std::nullopt;
            if (!produced)
                return std::nullopt;
            input = input.subspan(block);
            size += *produced;
        }
    }
    return size;
}

} // namespace

Result decompress(Host& host, Codec codec, std::span<const char> input, std::span<char> output) {
    switch (codec) {
    case Codec::snappy:
        return from_snappy(input, output);
    case Codec::gzip:
        return from_gzip(host, input, output);
    case Codec::brotli:
        return from_brotli(host, input, output);
    case Codec::zstd:
        return from_zstd(host, input, output);
    case Codec::lz4:
        return from_lz4(input, output);
    case Codec::hadoop_lz4:
        // Early versions of Arrow wrote bare blocks under this name.
        if (const Result size = from_hadoop_lz4(input, output))
            return size;
        return from_lz4(input, output);
    default:
        host.fail(codec == Codec::lzo ? "It is compressed with LZO." : "It has an unknown compression.",
                  FaultKind::unsupported);
        return std::nullopt;
    }
}

std::uint32_t page_checksum(std::span<const char> bytes) {
    return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

} // namespace parallel_copy::parquet
