// Decompresses gzip, zstd or lz4 that comes in pieces of any size, with any number of members or frames.
#pragma once

#include "pure/unpack/signature.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace parallel_copy {

// It has no destructor, since the server's errors jump over those: its owner must call close().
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
    // A step that fails may have produced something first. Every later step fails in the same way.
    Step decompress(std::span<const char> input, std::span<char> output);

    // Whether the input may end here. If not, it is truncated.
    bool is_between_members() const;
    // After "corrupt": the library's words, or ours.
    const char* problem() const;

    // Frees the library's memory. It may be called at any time, and again.
    void close();

private:
    enum class Place : std::uint8_t { between_members, in_member, in_padding };

    // Each of these returns false if no more can be done for now.
    bool start_member(std::span<const char> input);
    bool continue_member(std::span<const char> input, std::span<char> output, Step& step);
    bool skip_padding(std::span<const char> input, Step& step);
    bool fail(Status status, const char* problem);

    bool accepts_magic(std::span<const char> input);

    Packing packing_;
    Place place_ = Place::between_members;
    Status status_ = Status::good;
    bool has_whole_member_ = false;
    bool may_hold_output_ = false;
    std::array<char, magic_size> magic_{}; // The first bytes of the member.
    std::size_t member_consumed_ = 0;
    const char* problem_ = "";
    void* context_ = nullptr; // The library's.
};

} // namespace parallel_copy
