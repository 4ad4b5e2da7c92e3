// The raw bytes of a file, a program or the client.
#pragma once

#include "source/byte_stream.hpp"
#include "source/client_stream.hpp"

namespace parallel_copy {

class Source final : public ByteStream {
public:
    // Opens the file or starts the program. Without a name it reads from a client that has been invited.
    Source(const char* name, bool is_program);

    // Known only for a regular file.
    std::optional<uint64> size() const { return size_; }
    uint64 bytes_read() const { return bytes_read_; }
    bool is_client() const { return name_ == nullptr; }
    // Null for a program or the client.
    const char* file_name() const { return is_program_ ? nullptr : name_; }
    // For the middle of a message.
    const char* description() const;

    bool is_exhausted() const override { return file_ended_ || client_.has_ended(); }
    bool was_abandoned() const override { return client_.complaint() != nullptr; }
    void wait() const override;
    // Readable when read() may return more.
    pgsocket descriptor() const;
    [[noreturn]] void raise_client_complaint() const;

    // Reads ahead to the end of a client's message, at least "size" bytes if there are as many, and returns
    // them. Stock COPY can go on from there.
    StringInfo read_messages_ahead(std::size_t size);

    // Raises the error of a program that failed.
    void close();
    // Call instead when an error ends the load.
    void abandon() { client_.skip_rest_of_message(); }

private:
    std::size_t fetch(char* bytes, std::size_t size) override;
    void start_program();
    void open_file();
    std::size_t read_file(char* bytes, std::size_t size);

    const char* name_;
    bool is_program_;
    bool file_ended_ = false;
    FILE* file_ = nullptr;
    std::optional<uint64> size_;
    uint64 bytes_read_ = 0;
    ClientStream client_;
};

} // namespace parallel_copy
