#include "pure/ring/ring_space.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <string>

namespace parallel_copy {
namespace {

// Uses a ring as the leader does, and remembers what each reader must find in it.
class RingUser {
public:
    explicit RingUser(std::size_t capacity) : space_(capacity), bytes_(capacity, '\0') {}

    std::size_t unpublished() const { return draft_.size(); }
    bool has_readers() const { return !pieces_.empty(); }

    bool write(std::size_t size) {
        std::size_t before = space_.offset();
        if (!space_.reserve(draft_.size() + size)) {
            EXPECT_EQ(space_.offset(), before);
            return false;
        }
        EXPECT_LE(space_.offset() + draft_.size() + size, bytes_.size());
        EXPECT_TRUE(space_.offset() == before || space_.offset() == 0);
        std::string written = bytes_.substr(before, draft_.size());
        EXPECT_EQ(written, draft_);
        for (std::size_t i = 0; i < size; i++)
            draft_ += static_cast<char>(serial_++ % 251);
        bytes_.replace(space_.offset(), draft_.size(), draft_);
        return true;
    }

    void publish(std::size_t size) {
        std::size_t offset = space_.offset();
        pieces_.push_back({offset, draft_.substr(0, size), space_.publish(size)});
        draft_.erase(0, size);
    }

    void skip(std::size_t size) {
        space_.skip(size);
        draft_.erase(0, size);
    }

    void read_oldest() {
        const Piece& piece = pieces_.front();
        EXPECT_EQ(bytes_.substr(piece.offset, piece.content.size()), piece.content);
        space_.release(piece.position);
        pieces_.pop_front();
    }

private:
    struct Piece {
        std::size_t offset;
        std::string content;
        std::uint64_t position;
    };

    RingSpace space_;
    std::string bytes_;
    std::string draft_;
    std::deque<Piece> pieces_;
    unsigned serial_ = 0;
};

TEST(RingSpace, NeverOverwritesAnUnreadPieceAndNeverSticks) {
    for (unsigned seed = 0; seed < 300 && !HasFailure(); seed++) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        auto up_to = [&](std::size_t most) { return random() % (most + 1); };
        std::size_t capacity = 1 + up_to(200);
        std::size_t largest_write = 1 + up_to(capacity - 1);
        RingUser ring(capacity);

        for (int step = 0; step < 1000 && !HasFailure(); step++) {
            std::size_t size = up_to(std::min(largest_write, capacity - ring.unpublished()));
            while (!ring.write(size)) {
                ASSERT_TRUE(ring.has_readers()) << "no release could make room";
                ring.read_oldest();
            }
            if (up_to(2) > 0)
                ring.publish(up_to(ring.unpublished()));
            if (up_to(5) == 0)
                ring.skip(up_to(ring.unpublished()));
            if (up_to(3) == 0 && ring.has_readers())
                ring.read_oldest();
        }
        while (ring.has_readers())
            ring.read_oldest();
    }
}

TEST(RingSpace, FillsToTheLastByte) {
    RingSpace space(10);
    ASSERT_TRUE(space.reserve(4));
    std::uint64_t first = space.publish(4);
    ASSERT_TRUE(space.reserve(6));
    space.publish(6);
    EXPECT_FALSE(space.reserve(1));

    space.release(first);
    EXPECT_FALSE(space.reserve(5));
    EXPECT_TRUE(space.reserve(4));
    EXPECT_EQ(space.offset(), 0U);
}

TEST(RingSpace, RefusesMoreThanItsCapacity) {
    EXPECT_FALSE(RingSpace(10).reserve(11));
}

} // namespace
} // namespace parallel_copy
