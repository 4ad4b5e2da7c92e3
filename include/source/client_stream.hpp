// The bytes in a client's CopyData messages.
//
// A client that pauses has usually sent part of a message, and the leader must not stop serving its workers
// to wait for the rest. So this takes a message in pieces, as they arrive.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

class ClientStream {
public:
    // Sends CopyInResponse.
    static void invite(bool binary, int field_count);

    // Waits a fraction of a millisecond at most. Returns 0 if nothing is there yet, or at the end.
    std::size_t read(char* bytes, std::size_t size);
    bool has_ended() const { return ended_; }
    // The text of a CopyFail, or null.
    const char* complaint() const { return complaint_; }

    // Waits for whole messages until "data" has "size" bytes. It leaves a message that ends the input unread,
    // so that stock COPY can go on from there.
    void read_ahead(StringInfo data, std::size_t size);

    // Call before an error reaches the server's main loop, which expects the start of a message.
    void skip_rest_of_message();

private:
    static constexpr std::size_t header_size = 1 + sizeof(uint32);

    bool within_message() const { return header_bytes_ > 0 || body_left_ > 0; }
    std::size_t read_arrived(char* bytes, std::size_t size);
    std::size_t receive(char* bytes, std::size_t size, bool wait);
    std::size_t take_buffered(char* bytes, std::size_t size);
    std::size_t receive_available(char* bytes, std::size_t size);
    bool receive_header(bool wait);
    void append_rest_of_message(StringInfo data);

    std::array<char, header_size> header_{};
    std::size_t header_bytes_ = 0;
    std::size_t body_left_ = 0;
    std::size_t arrived_ = 0; // At least this much can be read without waiting.
    bool messages_are_small_ = true;
    bool is_flowing_ = false;
    bool ended_ = false;
    bool broken_ = false;
    // A header is read in a context that does not last.
    MemoryContext memory_ = CurrentMemoryContext;
    const char* complaint_ = nullptr;
};

} // namespace parallel_copy
