// Turns the input into valid text in the database's encoding. That must come before finding row ends, since
// some encodings have ASCII bytes within a character. Binary input passes unchanged.
#pragma once

#include "input/source.hpp"
#include "scan/kernel.hpp"

namespace parallel_copy {

class Transcoder {
public:
    // The least room that read() needs.
    static constexpr std::size_t min_read_size = std::size_t{64} * 1024;

    Transcoder(Source& source, CopyFromState copy, Kernel kernel);

    // Returns 0 if nothing is there yet, at the end, or at bytes that are invalid.
    std::size_t read(char* bytes, std::size_t size);
    bool at_end() const { return source_.at_end() && raw_.empty(); }
    bool at_invalid_bytes() const { return invalid_; }
    [[noreturn]] void raise_invalid_bytes() const;

private:
    std::size_t read_verified(char* bytes, std::size_t size);
    std::size_t read_converted(char* bytes, std::size_t size);
    int convert(char* bytes, std::size_t size, bool stop_at_error) const;
    void judge_rest(std::size_t longest_character);

    Source& source_;
    bool binary_;
    int encoding_;
    Oid conversion_;
    Kernel kernel_;
    Array<char> raw_; // Read, and not yet verified or converted.
    bool invalid_ = false;
};

} // namespace parallel_copy
