// Makes compressed streams and reads them back, for the unit tests and the fuzzer.
#pragma once

#include "compressors.hpp"
#include "unpack_checks.hpp"

#include "pure/unpack/decompressor.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parallel_copy::unpack_checks {

// One member or frame, with a checksum of its content.
inline std::string pack(Packing packing, std::string_view text) {
    using namespace compressors;
    if (packing == Packing::gzip)
        return gzip_member(text);
    return packing == Packing::zstd ? zstd_frame<Checksum::of_content>(text)
                                    : lz4_frame<Checksum::of_content>(text);
}

enum class Ending : std::uint8_t {
    whole,
    truncated,
    corrupt,
    window_too_large,
    out_of_memory,
    stalled,
    too_long
};

struct Unpacked {
    std::string text;
    Ending ending = Ending::whole;
    std::string problem;
};

inline Ending ending_of(Decompressor::Status failure) {
    if (failure == Decompressor::Status::corrupt)
        return Ending::corrupt;
    return failure == Decompressor::Status::window_too_large ? Ending::window_too_large
                                                             : Ending::out_of_memory;
}

inline Unpacked unpack(Packing packing, std::string_view input, Pieces pieces = {},
                       std::size_t longest_text = 1 << 22) {
    Decompressor decompressor(packing);
    Unpacked result;
    std::vector<char> output(pieces.output);
    while (!input.empty() && result.ending == Ending::whole) {
        const std::string_view piece = input.substr(0, pieces.input);
        input.remove_prefix(piece.size());
        const std::vector<char> offered(piece.begin(), piece.end());
        for (std::span<const char> rest = offered; result.ending == Ending::whole;) {
            const Decompressor::Step step = decompressor.decompress(rest, output);
            result.text.append(output.data(), step.produced);
            rest = rest.subspan(step.consumed);
            if (step.status != Decompressor::Status::good)
                result.ending = ending_of(step.status);
            else if (result.text.size() > longest_text)
                result.ending = Ending::too_long;
            else if (step.produced == 0 && rest.empty())
                break;
            else if (step.produced == 0 && step.consumed == 0)
                result.ending = Ending::stalled;
        }
    }
    if (result.ending == Ending::whole && !decompressor.is_between_members())
        result.ending = Ending::truncated;
    decompressor.close();
    result.problem = decompressor.problem();
    return result;
}

// What zlib makes of one whole gzip member, or nothing if it refuses that.
inline std::optional<std::string> inflate_with_zlib(std::string_view member, std::size_t longest_text) {
    std::string text(longest_text, '\0');
    z_stream stream{};
    inflateInit2(&stream, MAX_WBITS + 16);
    stream.next_in = reinterpret_cast<const Bytef*>(member.data());
    stream.avail_in = member.size();
    stream.next_out = reinterpret_cast<Bytef*>(text.data());
    stream.avail_out = text.size();
    const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
    text.resize(stream.total_out);
    inflateEnd(&stream);
    return is_whole ? std::optional(text) : std::nullopt;
}

} // namespace parallel_copy::unpack_checks
