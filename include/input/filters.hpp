// What lies between a source and its text: compression and UTF-16.
#pragma once

#include "input/source.hpp"
#include "unpack/decompressor.hpp"

namespace parallel_copy {

// Raises an error for a stream that is truncated or corrupt. It lasts as long as the current memory context.
class Unpacker final : public Filter {
public:
    Unpacker(Source& source, Packing packing);

private:
    std::size_t fetch(char* bytes, std::size_t size) override;
    void finish();
    [[noreturn]] void raise(Decompressor::Status status) const;

    Source& source_;
    const char* method_;
    Decompressor decompressor_;
    MemoryContextCallback cleanup_{};
};

// Gives UTF-8.
class Utf16Reader final : public Filter {
public:
    Utf16Reader(ByteStream& input, bool big_endian) : Filter(input), big_endian_(big_endian) {}

private:
    std::size_t fetch(char* bytes, std::size_t size) override;

    bool big_endian_;
};

} // namespace parallel_copy
