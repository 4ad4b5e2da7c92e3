// libarchive, reading from a ByteStream: zip and tar, and the compressions that only it has.
#pragma once

#include "source/file_source.hpp"

struct archive;

namespace parallel_copy {

enum class Container : uint8 { none, xz, bzip2, zip, tar };

// Asks libarchive, which needs the first 512 bytes of a tar archive.
Container identify_container(std::string_view start);

// It waits for its input, raises an error for any damage, and lasts as long as the current memory context.
class ArchiveReader {
public:
    struct Entry {
        const char* name; // Null if it is invalid. It lasts until the next entry.
        bool is_file;     // No directory, link or device.
        bool is_encrypted;
    };

    // "input" comes from "source". For zip it must be that source itself, and a regular file.
    ArchiveReader(Container container, ByteStream& input, Source& source);

    // Compressed data is one entry.
    std::optional<Entry> next_entry();
    // Returns 0 at the end of the entry, which errors call "entry".
    std::size_t read(char* bytes, std::size_t size, Source& entry);

private:
    void open();
    void check_end();
    [[noreturn]] void raise(Source& source);

    template <class Work>
    static int64 call_back(void* self, Work work);
    int64 supply(const void** bytes);
    int64 seek(int64 offset, int whence);

    Container container_;
    ByteStream& input_;
    Source& source_;
    archive* archive_ = nullptr;
    MemoryContextCallback cleanup_{};
    bool met_end_ = false;
    bool has_server_error_ = false; // It is caught, and waits to be thrown again.
};

} // namespace parallel_copy
