// The writer's account of a byte ring whose pieces are contiguous and are released in order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace parallel_copy {

// Positions count up for ever; an offset is a position within the ring.
class RingSpace {
public:
    explicit RingSpace(std::size_t capacity) : capacity_(capacity) {}

    std::size_t capacity() const { return capacity_; }

    // Where the next piece begins.
    std::size_t offset() const { return start_ % capacity_; }

    // Makes "size" bytes from offset() writable, or returns false until more is released. The offset moves
    // to 0 if the piece would not fit before the end, and the caller moves what it has written of it.
    bool reserve(std::size_t size);

    // Ends a piece, and returns the position that releases it.
    std::uint64_t publish(std::size_t size);

    // Passes over bytes that nobody will read.
    void skip(std::size_t size) { start_ += size; }

    void release(std::uint64_t position) { released_ = std::max(released_, position); }

private:
    std::size_t capacity_;
    std::uint64_t start_ = 0;
    std::uint64_t published_ = 0;
    std::uint64_t released_ = 0;
};

} // namespace parallel_copy
