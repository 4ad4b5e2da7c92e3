// Each library verifies whatever checksums and sizes its format holds, and bounds its own memory: by a window
// of 32 kB for gzip and of at most 128 MB for zstd, and by two blocks of at most 4 MB for lz4.
#include "pure/unpack/decompressor_libraries.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <string_view>

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using Status = Decompressor::Status;

struct Gzip {
    static void* open() {
        constexpr int gzip_header_only = 16;
        auto* stream = new (std::nothrow) z_stream{};
        if (stream != nullptr && inflateInit2(stream, MAX_WBITS + gzip_header_only) == Z_OK)
            return stream;
        delete stream;
        return nullptr;
    }

    static LibraryStep run(void* context, std::span<const char> input, std::span<char> output) {
        constexpr std::size_t most = std::numeric_limits<uInt>::max();
        const auto offered = static_cast<uInt>(std::min(input.size(), most));
        const auto room = static_cast<uInt>(std::min(output.size(), most));
        auto* stream = static_cast<z_stream*>(context);
        stream->next_in = reinterpret_cast<const Bytef*>(input.data());
        stream->avail_in = offered;
        stream->next_out = reinterpret_cast<Bytef*>(output.data());
        stream->avail_out = room;

        const int result = inflate(stream, Z_NO_FLUSH);
        LibraryStep step{offered - stream->avail_in, room - stream->avail_out, result == Z_STREAM_END};
        if (step.ended_member) {
            inflateReset(stream);
        } else if (result != Z_OK && result != Z_BUF_ERROR) { // The latter only says that nothing was done.
            step.status = result == Z_MEM_ERROR ? Status::out_of_memory : Status::corrupt;
            step.problem = stream->msg != nullptr ? stream->msg : zError(result);
        }
        return step;
    }

    static void close(void* context) {
        auto* stream = static_cast<z_stream*>(context);
        inflateEnd(stream);
        delete stream;
    }
};

struct Zstd {
    static void* open() { return ZSTD_createDCtx(); }

    static LibraryStep run(void* context, std::span<const char> input, std::span<char> output) {
        ZSTD_inBuffer source{input.data(), input.size(), 0};
        ZSTD_outBuffer target{output.data(), output.size(), 0};
        const std::size_t result = ZSTD_decompressStream(static_cast<ZSTD_DCtx*>(context), &target, &source);
        if (ZSTD_isError(result) == 0)
            return {source.pos, target.pos, result == 0};
        return {.status = status_of(ZSTD_getErrorCode(result)), .problem = ZSTD_getErrorName(result)};
    }

    static Status status_of(ZSTD_ErrorCode code) {
        if (code == ZSTD_error_frameParameter_windowTooLarge)
            return Status::window_too_large;
        return code == ZSTD_error_memory_allocation ? Status::out_of_memory : Status::corrupt;
    }

    static void close(void* context) { ZSTD_freeDCtx(static_cast<ZSTD_DCtx*>(context)); }
};

struct Lz4 {
    static void* open() {
        LZ4F_dctx* context = nullptr;
        return LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) == 0 ? context : nullptr;
    }

    static LibraryStep run(void* context, std::span<const char> input, std::span<char> output) {
        std::size_t consumed = input.size();
        std::size_t produced = output.size();
        const std::size_t result = LZ4F_decompress(static_cast<LZ4F_dctx*>(context), output.data(), &produced,
                                                   input.data(), &consumed, nullptr);
        if (LZ4F_isError(result) == 0)
            return {consumed, produced, result == 0};
        // The codes of errors are not in the stable API, only their names.
        const char* const name = LZ4F_getErrorName(result);
        const bool no_memory = std::string_view(name) == "ERROR_allocation_failed";
        return {.status = no_memory ? Status::out_of_memory : Status::corrupt, .problem = name};
    }

    static void close(void* context) { LZ4F_freeDecompressionContext(static_cast<LZ4F_dctx*>(context)); }
};

template <class Library>
constexpr DecompressorLibrary functions_of{Library::open, Library::run, Library::close};

} // namespace

const DecompressorLibrary& library_for(Packing packing) {
    if (packing == Packing::gzip)
        return functions_of<Gzip>;
    return packing == Packing::zstd ? functions_of<Zstd> : functions_of<Lz4>;
}

} // namespace parallel_copy
