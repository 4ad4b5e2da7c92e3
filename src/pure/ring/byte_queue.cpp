#include "pure/ring/byte_queue.hpp"

#include <boost/lockfree/spsc_queue.hpp>

#include <new>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

// Only the form with a fixed capacity holds no pointer.
using Queue = boost::lockfree::spsc_queue<char, boost::lockfree::capacity<ByteQueue::capacity>>;

Queue& queue_in(char* storage) {
    return *std::launder(reinterpret_cast<Queue*>(storage));
}

} // namespace

ByteQueue::ByteQueue() {
    static_assert(sizeof(Queue) <= sizeof(storage_));
    new (storage_.data()) Queue;
}

std::size_t ByteQueue::push(const char* bytes, std::size_t size) {
    return queue_in(storage_.data()).push(bytes, size);
}

std::size_t ByteQueue::pop(char* bytes, std::size_t size) {
    return queue_in(storage_.data()).pop(bytes, size);
}

} // namespace parallel_copy
