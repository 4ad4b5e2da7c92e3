#include "pure/ring/byte_queue.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <random>
#include <string>
#include <thread>

namespace parallel_copy {
namespace {

std::string random_bytes(std::size_t size) {
    std::mt19937 random(static_cast<unsigned>(size));
    std::string bytes(size, '\0');
    std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<char>(random()); });
    return bytes;
}

// Calls move(offset, size) with random sizes until it has moved "total" bytes.
template <class Move>
void move_in_pieces(std::size_t total, std::size_t largest, unsigned seed, Move move) {
    std::mt19937 random(seed);
    for (std::size_t done = 0; done < total;) {
        std::size_t moved = move(done, std::min<std::size_t>(1 + random() % largest, total - done));
        if (moved == 0)
            std::this_thread::yield();
        done += moved;
    }
}

TEST(ByteQueue, HoldsExactlyItsCapacity) {
    auto queue = std::make_unique<ByteQueue>();
    std::string sent = random_bytes(ByteQueue::capacity + 1);
    std::string received(sent.size(), '\0');
    EXPECT_EQ(queue->pop(received.data(), 1), 0U);
    EXPECT_EQ(queue->push(sent.data(), sent.size()), ByteQueue::capacity);
    EXPECT_EQ(queue->push(&sent.back(), 1), 0U);

    EXPECT_EQ(queue->pop(received.data(), 1), 1U);
    EXPECT_EQ(queue->push(&sent.back(), 1), 1U);
    EXPECT_EQ(queue->pop(&received[1], received.size()), ByteQueue::capacity);
    EXPECT_TRUE(received == sent);
}

// Each process maps the queue where it can.
TEST(ByteQueue, WorksAtAnotherAddress) {
    auto original = std::make_unique<ByteQueue>();
    auto moved = std::make_unique<ByteQueue>();
    original->push("abc", 3);
    std::memcpy(moved.get(), original.get(), sizeof(ByteQueue));
    std::memset(static_cast<void*>(original.get()), 0xFF, sizeof(ByteQueue));

    moved->push("de", 2);
    std::string received(5, '\0');
    EXPECT_EQ(moved->pop(received.data(), received.size()), 5U);
    EXPECT_EQ(received, "abcde");
}

TEST(ByteQueue, CarriesAStreamBetweenThreads) {
    std::string sent = random_bytes(10 * ByteQueue::capacity + 7);
    for (std::size_t largest_push : {std::size_t{40}, 2 * ByteQueue::capacity}) {
        for (std::size_t largest_pop : {std::size_t{40}, 2 * ByteQueue::capacity}) {
            auto queue = std::make_unique<ByteQueue>();
            std::thread sender([&] {
                move_in_pieces(sent.size(), largest_push, 1, [&](std::size_t offset, std::size_t size) {
                    return queue->push(&sent[offset], size);
                });
            });
            std::string received(sent.size(), '\0');
            move_in_pieces(sent.size(), largest_pop, 2, [&](std::size_t offset, std::size_t size) {
                return queue->pop(&received[offset], size);
            });
            sender.join();
            EXPECT_TRUE(received == sent) << "pushes to " << largest_push << ", pops to " << largest_pop;
        }
    }
}

} // namespace
} // namespace parallel_copy
