// Where the raw bytes come from: a file, a program or the client.
#pragma once

#include "source/byte_stream.hpp"

namespace parallel_copy {

class Source : public ByteStream {
public:
    // For the middle of a message.
    virtual const char* description() const = 0;
    // Readable when read() may return more.
    virtual pgsocket descriptor() const = 0;
    // Only a file has a name, and only a regular one a size.
    virtual const char* file_name() const { return nullptr; }
    virtual std::optional<uint64> size() const { return std::nullopt; }
    // The server's protocol then needs the input read to its end.
    virtual bool is_client() const { return false; }
    uint64 bytes_read() const { return bytes_read_; }

    bool was_abandoned() const final { return complaint() != nullptr; }
    // If it was abandoned.
    [[noreturn]] void raise_client_complaint() const;
    void wait() const final;

    // At the end of the bytes, raises what close() would.
    virtual void check_outcome() {}
    // Raises the error of a program that failed.
    virtual void close() {}
    // Call instead when an error ends the load.
    virtual void abandon() {}

protected:
    ~Source() = default;
    virtual std::size_t fetch_raw(char* bytes, std::size_t size) = 0;
    virtual const char* complaint() const { return nullptr; }

    uint64 bytes_read_ = 0;

private:
    std::size_t fetch(char* bytes, std::size_t size) final;
};

} // namespace parallel_copy
