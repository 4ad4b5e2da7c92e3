#include "pure/ring/ring_space.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {

bool RingSpace::reserve(std::size_t size) {
    std::uint64_t start = start_;
    if (offset() + size > capacity_)
        start += capacity_ - offset();

    if (released_ >= published_)
        released_ = published_ = start;
    if (start + size - released_ > capacity_)
        return false;
    start_ = start;
    return true;
}

std::uint64_t RingSpace::publish(std::size_t size) {
    start_ += size;
    published_ = start_;
    return published_;
}

} // namespace parallel_copy
