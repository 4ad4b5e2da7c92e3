// Decompresses gzip, zstd or lz4 that comes in pieces of any size, with any number of members or frames.
#pragma once

#include "unpack/signature.hpp"

#include <span>

namespace parallel_copy {

class Decompressor {
public:
    enum class Status : std::uint8_t { good, corrupt, window_too_large, out_of_memory };

    struct Step {
        std::size_t consumed = 0;
        std::size_t produced = 0;
        Status status = Status::good;
    };

    explicit Decompressor(Packing packing) : packing_(packing) {}

    // Makes progress unless it needs more input. Call it with no input too, until it produces nothing.
    Step decompress(std::span<const char> input, std::span<char> output);

    // Whether the input may end here. If not, it is truncated.
    bool is_between_members() const;
    // After "corrupt": the library's words, or ours.
    const char* problem() const;

    // Frees the library's memory. It may be called at any time, and again.
    void close();

private:
    Packing packing_;
};

} // namespace parallel_copy
