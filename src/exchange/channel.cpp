#include "exchange/channel.hpp"

namespace parallel_copy {

void ChannelSender::send(Message kind, std::span<const char> head, std::span<const char> tail) {
    push(bytes_of(MessageHeader{kind, static_cast<uint32>(head.size() + tail.size())}));
    push(head);
    push(tail);
    if (kind == Message::chunk_done)
        leader_.ring_softly();
    else if (kind == Message::ready || kind == Message::parcel || kind == Message::drained ||
             kind == Message::finished)
        leader_.ring();
}

void ChannelSender::push(std::span<const char> bytes) {
    channel_.emptied.wait_until(Stage::leader_wait, [&] {
        if (!bytes.empty())
            bytes = bytes.subspan(channel_.bytes.push(bytes.data(), bytes.size()));
        if (!bytes.empty())
            leader_.ring();
        return bytes.empty();
    });
}

bool ChannelReceiver::receive(Channel& channel) {
    constexpr std::size_t header_size = sizeof(header_);
    if (received_ < header_size)
        received_ +=
            channel.bytes.pop(reinterpret_cast<char*>(&header_) + received_, header_size - received_);

    if (received_ >= header_size) {
        std::size_t done = received_ - header_size;
        payload_.resize(header_.size);
        if (done < header_.size)
            received_ += channel.bytes.pop(payload_.data() + done, header_.size - done);
        if (received_ == header_size + header_.size) {
            received_ = 0;
            // The leader turns to another channel next, and this sender may be stuck in a later chunk.
            if (header_.kind == Message::chunk_done)
                channel.emptied.wake_all();
            return true;
        }
    }
    channel.emptied.wake_all();
    return false;
}

} // namespace parallel_copy
