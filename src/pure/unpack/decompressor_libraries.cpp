// Each library verifies whatever checksums and sizes its format holds, and bounds its own memory: by a window
// of at most 128 MB for zstd, and by two blocks of at most 4 MB for lz4.
#include "pure/unpack/decompressor_libraries.hpp"

#include <string_view>

#include <lz4frame.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using Status = Decompressor::Status;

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
        return gzip_library;
    return packing == Packing::zstd ? functions_of<Zstd> : functions_of<Lz4>;
}

} // namespace parallel_copy
