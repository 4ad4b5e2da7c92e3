#include "source/byte_stream.hpp"

namespace parallel_copy {

std::size_t ByteStream::read(char* bytes, std::size_t size) {
    std::size_t count = unread().copy(bytes, size);
    ahead_.cursor += static_cast<int>(count);
    if (count == 0 && !is_exhausted())
        count = fetch(bytes, size);
    position_ += count;
    return count;
}

std::size_t ByteStream::read_waiting(char* bytes, std::size_t size) {
    for (;;) {
        std::size_t count = read(bytes, size);
        if (count > 0 || at_end())
            return count;
        wait();
    }
}

bool ByteStream::fetch_ahead(std::size_t size) {
    if (is_exhausted())
        return false;
    if (ahead_.cursor > 0) {
        ahead_.len = static_cast<int>(unread().size());
        std::memmove(ahead_.data, ahead_.data + std::exchange(ahead_.cursor, 0), ahead_.len);
    }
    enlargeStringInfo(&ahead_, static_cast<int>(size));
    std::size_t count = fetch(ahead_.data + ahead_.len, size);
    ahead_.len += static_cast<int>(count);
    return count > 0;
}

std::string_view ByteStream::peek(std::size_t size, std::size_t slack) {
    while (unread().size() < size && !is_exhausted()) {
        CHECK_FOR_INTERRUPTS();
        if (!fetch_ahead(std::min(size - unread().size(), usual_piece) + slack) && !is_exhausted())
            wait();
    }
    return unread();
}

} // namespace parallel_copy
