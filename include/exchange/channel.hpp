// The stream of messages from one worker to the leader.
#pragma once

#include "exchange/locks.hpp"
#include "exchange/messages.hpp"
#include "pure/ring/byte_queue.hpp"

namespace parallel_copy {

struct Channel {
    ByteQueue bytes;
    Signal emptied;
};

struct MessageHeader {
    Message kind;
    uint32 size;
};

class ChannelSender final : public Outbox {
public:
    ChannelSender(Channel& channel, Doorbell& leader) : channel_(channel), leader_(leader) {}

    void send(Message kind, std::span<const char> head = {}, std::span<const char> tail = {}) override;

private:
    void push(std::span<const char> bytes);

    Channel& channel_;
    Doorbell& leader_;
};

// May change channels only between messages.
class ChannelReceiver {
public:
    // Returns true once a whole message is there. It stays until the next call.
    bool receive(Channel& channel);

    Message kind() const { return header_.kind; }
    std::span<const char> payload() const { return payload_.span(); }
    // Call when the message is dealt with.
    void forget() { recycle(payload_); }

private:
    MessageHeader header_{};
    std::size_t received_ = 0;
    Array<char> payload_;
};

} // namespace parallel_copy
