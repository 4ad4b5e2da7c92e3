// What lies between a source and its text: compression and UTF-16.
#pragma once

#include "pure/unpack/decompressor.hpp"
#include "source/archive_reader.hpp"

namespace parallel_copy {

// Raises an error for a stream that is truncated or corrupt. It lasts as long as the current memory context.
class Unpacker final : public Filter {
public:
    Unpacker(Source& source, Packing packing);

private:
    std::size_t fetch(char* bytes, std::size_t size) override;
    std::size_t decompress(char* bytes, std::size_t size);
    void finish();
    [[noreturn]] void raise(Decompressor::Status status) const;

    Source& source_;
    const char* method_;
    Decompressor decompressor_;
    MemoryContextCallback cleanup_{};
};

// The same for xz and bzip2. As libarchive cannot be paused, this waits for a client or a program.
class ArchiveUnpacker final : public Filter {
public:
    ArchiveUnpacker(Source& source, Container compression)
        : Filter(source), source_(source), reader_(compression, source, source) {}

private:
    std::size_t fetch(char* bytes, std::size_t size) override;

    Source& source_;
    ArchiveReader reader_;
    bool has_begun_ = false;
};

// Gives UTF-8.
class Utf16Reader final : public Filter {
public:
    Utf16Reader(ByteStream& input, bool big_endian) : Filter(input), big_endian_(big_endian) {}

    bool is_big_endian() const { return big_endian_; }
    // The lone surrogate or odd byte that the byte at "position" stands for, if any. It is known until a
    // little after it is read.
    std::optional<std::string_view> broken_unit_at(uint64 position) const;

private:
    struct BrokenUnit {
        uint64 position;
        std::array<char, 2> bytes;
        uint8 size;
    };

    std::size_t fetch(char* bytes, std::size_t size) override;
    BrokenUnit* first_from(uint64 position) const;
    void note_broken_units(std::string_view units, std::string_view text);

    bool big_endian_;
    uint64 produced_ = 0;
    Array<BrokenUnit> broken_;
};

} // namespace parallel_copy
