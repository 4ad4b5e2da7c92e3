#include "source/client_stream.hpp"

#include "pure/base/big_endian.hpp"

#include <poll.h>
#include <sys/ioctl.h>

extern "C" {
#include "libpq/libpq.h"
#include "libpq/pqformat.h"
}

namespace parallel_copy {
namespace {

constexpr char copy_in_response = 'G';
constexpr char copy_data = 'd';
constexpr char copy_done = 'c';
constexpr char copy_fail = 'f';

// Below this size, a system call for each message costs more than going through the server's buffer.
constexpr std::size_t small_message = 512;

// Drivers send Flush and Sync without knowing that the statement is a COPY.
bool is_ignored(int type) {
    return type == 'H' || type == 'S';
}

// Raised within a message, so the server closes the connection.
[[noreturn]] void raise_lost_client() {
    ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
            errmsg("unexpected EOF on client connection with an open transaction"));
    pg_unreachable();
}

#if PG_VERSION_NUM < 170000
// How many bytes wait in the socket. With encryption that tells nothing of what a read will give.
std::size_t bytes_in_socket() {
#ifdef ENABLE_GSS
    if (be_gssapi_get_enc(MyProcPort))
        return 0;
#endif
    int count = 0;
    return !MyProcPort->ssl_in_use && ioctl(MyProcPort->sock, FIONREAD, &count) == 0 ? count : 0;
}
#endif

} // namespace

void ClientStream::invite(bool binary, int field_count) {
    StringInfoData response;
    pq_beginmessage(&response, copy_in_response);
    pq_sendbyte(&response, binary);
    pq_sendint16(&response, field_count);
    for (int i = 0; i < field_count; i++)
        pq_sendint16(&response, binary);
    pq_endmessage(&response);
    pq_flush();
}

// Reads through the server's buffer, as far as that cannot block.
std::size_t ClientStream::take_buffered(char* bytes, std::size_t size) {
#if PG_VERSION_NUM >= 170000
    arrived_ = pq_buffer_remaining_data();
#else
    // The server does not tell how much it holds, and taking a byte at a time is slow.
    if (arrived_ == 0 && (messages_are_small_ || pq_buffer_has_data()))
        arrived_ = bytes_in_socket();
    if (arrived_ == 0) {
        std::size_t count = 0;
        while (count < size && pq_buffer_has_data())
            bytes[count++] = static_cast<char>(pq_getbyte());
        return count;
    }
#endif
    std::size_t count = std::min(size, arrived_);
    arrived_ -= count;
    if (pq_getbytes(bytes, count) == EOF)
        raise_lost_client();
    return count;
}

std::size_t ClientStream::receive_available(char* bytes, std::size_t size) {
    if (std::size_t count = take_buffered(bytes, size))
        return count;

    if (pollfd socket{MyProcPort->sock, POLLIN, 0}; messages_are_small_ && poll(&socket, 1, 0) > 0) {
        if (pq_peekbyte() == EOF)
            raise_lost_client();
        return take_buffered(bytes, size);
    }
    MyProcPort->noblock = true;
    ssize_t count = secure_read(MyProcPort, bytes, size);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        raise_lost_client();
    return std::max<ssize_t>(count, 0);
}

// With "wait", it receives all the bytes.
std::size_t ClientStream::receive(char* bytes, std::size_t size, bool wait) {
    broken_ = true;
    HOLD_CANCEL_INTERRUPTS();
    pq_startmsgread();
    if (wait) {
        arrived_ = 0;
        if (pq_getbytes(bytes, size) == EOF)
            raise_lost_client();
    } else {
        size = receive_available(bytes, size);
    }
    pq_endmsgread();
    RESUME_CANCEL_INTERRUPTS();
    broken_ = false;
    return size;
}

// Deals with any message but CopyData at once. Returns false if the header has not arrived.
bool ClientStream::receive_header(bool wait) {
    while (header_bytes_ < header_size) {
        std::size_t count = receive(&header_[header_bytes_], header_size - header_bytes_, wait);
        if (count == 0)
            return false;
        header_bytes_ += count;
    }
    header_bytes_ = 0;

    auto type = static_cast<unsigned char>(header_[0]);
    std::size_t length = load_big_endian<uint32>(&header_[1]);
    std::size_t limit = type == copy_data ? PQ_LARGE_MESSAGE_LIMIT : PQ_SMALL_MESSAGE_LIMIT;
    bool expected = type == copy_data || type == copy_done || type == copy_fail || is_ignored(type);
    if (!expected || length < sizeof(uint32) || length > limit) {
        broken_ = true;
        pq_startmsgread();
        if (expected)
            raise_lost_client();
        ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
                errmsg("unexpected message type 0x%02X during COPY from stdin", type));
    }

    length -= sizeof(uint32);
    if (type == copy_data) {
        body_left_ = length;
        messages_are_small_ = length < small_message;
        return true;
    }
    StringInfoData body;
    initStringInfo(&body);
    enlargeStringInfo(&body, static_cast<int>(length));
    body.len = static_cast<int>(receive(body.data, length, true));
    body.data[body.len] = '\0';
    ended_ = !is_ignored(type);
    if (type == copy_fail)
        complaint_ = MemoryContextStrdup(memory_, pq_getmsgstring(&body));
    pfree(body.data);
    return true;
}

// A client that is slower than we are would wake us for every 8 kB that it sends, often on its own core. So
// when its data runs dry, it gets a moment to send more. That is too short to fill the socket's buffer.
std::size_t ClientStream::read(char* bytes, std::size_t size) {
    constexpr long moment_in_microseconds = 250;
    std::size_t count = read_arrived(bytes, size);
    if (count == 0 && !ended_ && is_flowing_) {
        pg_usleep(moment_in_microseconds);
        count = read_arrived(bytes, size);
    }
    is_flowing_ = count > 0;
    return count;
}

std::size_t ClientStream::read_arrived(char* bytes, std::size_t size) {
    std::size_t count = 0;
    while (count < size && !ended_) {
        if (body_left_ == 0) {
            if (!receive_header(false))
                break;
            continue;
        }
        std::size_t part = receive(bytes + count, std::min(size - count, body_left_), false);
        if (part == 0)
            break;
        count += part;
        body_left_ -= part;
    }
    return count;
}

void ClientStream::append_rest_of_message(StringInfo data) {
    if (body_left_ == 0)
        receive_header(true);
    enlargeStringInfo(data, static_cast<int>(body_left_));
    data->len += static_cast<int>(receive(data->data + data->len, body_left_, true));
    body_left_ = 0;
}

void ClientStream::read_ahead(StringInfo data, std::size_t size) {
    if (within_message())
        append_rest_of_message(data);
    while (static_cast<std::size_t>(data->len) < size && !ended_) {
        CHECK_FOR_INTERRUPTS();
        pq_startmsgread();
        int type = pq_peekbyte();
        pq_endmsgread();
        if (type != copy_data && !is_ignored(type))
            break;
        append_rest_of_message(data);
    }
}

void ClientStream::skip_rest_of_message() {
    if (broken_ || !within_message())
        return;
    if (body_left_ == 0)
        receive_header(true);
    std::array<char, BLCKSZ> ignored;
    while (body_left_ > 0)
        body_left_ -= receive(ignored.data(), std::min(ignored.size(), body_left_), true);
}

} // namespace parallel_copy
