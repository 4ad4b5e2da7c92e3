// A lock-free stream of bytes from one process to another. It works at any address.
#pragma once

#include <array>
#include <cstddef>

namespace parallel_copy {

class ByteQueue {
public:
    static constexpr std::size_t capacity = std::size_t{128} * 1024;

    ByteQueue();

    // Each moves as many bytes as it can at once, and returns their number.
    std::size_t push(const char* bytes, std::size_t size);
    std::size_t pop(char* bytes, std::size_t size);

private:
    // Holds Boost's queue, whose headers clash with the server's macros.
    alignas(64) std::array<char, capacity + 256> storage_;
};

} // namespace parallel_copy
