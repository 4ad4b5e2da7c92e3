// The raw bytes of a file, a program or the client.
#pragma once

#include "input/client_stream.hpp"

extern "C" {
#include "commands/copy.h"
}

namespace parallel_copy {

class Source {
public:
    explicit Source(const CopyStmt& statement);

    // Calls BeginCopyFrom(), and opens the source at the point where that would.
    CopyFromState begin_copy(ParseState* parse, Relation target, Node* where, List* options);

    // Known only for a regular file.
    std::optional<uint64> size() const { return size_; }
    uint64 bytes_read() const { return bytes_read_; }
    bool is_client() const { return statement_.filename == nullptr; }

    // Whether the input is shorter than "limit". May read ahead that far.
    bool is_shorter_than(std::size_t limit);

    // Never waits for a writer: returns 0 if nothing is there yet, or at the end.
    std::size_t read(char* bytes, std::size_t size);
    bool at_end() const { return (file_ended_ || client_.has_ended()) && ahead_.cursor == ahead_.len; }
    // Readable when read() may return more.
    pgsocket descriptor() const;

    // A client may end its input by giving up.
    bool client_gave_up() const { return client_.complaint() != nullptr; }
    [[noreturn]] void raise_client_complaint() const;

    // Runs stock COPY on what has not been read. Call is_shorter_than() first.
    uint64 copy_with_stock(CopyFromState copy);

    // Raises the error of a program that failed.
    void close();
    // Call instead when an error ends the load.
    void abandon() { client_.skip_rest_of_message(); }

private:
    static int read_for_stock(void* bytes, int least, int most);
    template <class Work>
    void serving_stock(Work work);

    void open();
    void open_file();
    std::size_t read_file(char* bytes, std::size_t size);
    std::size_t read_waiting(char* bytes, std::size_t size);

    const CopyStmt& statement_;
    bool binary_ = false;
    int field_count_ = 0;
    bool opened_ = false;
    bool reading_header_ = true;
    bool file_ended_ = false;
    FILE* file_ = nullptr;
    std::optional<uint64> size_;
    uint64 bytes_read_ = 0;
    StringInfoData ahead_; // Received, and not yet read.
    ClientStream client_;
};

} // namespace parallel_copy
