// What the processes that write heaps share.
#pragma once

#include "exchange/locks.hpp"
#include "exchange/shared_layout.hpp"

extern "C" {
#include "storage/block.h"
}

namespace parallel_copy {

// The end of one heap, where all processes append.
struct SharedHeap {
    Mutex lock;
    bool started = false;
    bool has_free_space = false;
    BlockNumber reused = InvalidBlockNumber; // The page whose free space is being filled.
    BlockNumber tail = InvalidBlockNumber;
    // The leader counts them in the statistics, since only its transaction knows their fate.
    std::atomic<uint64> tuples = 0;
};

struct SharedLeaf {
    SharedHeap table;
    SharedHeap toast;
};

class SharedHeaps {
public:
    // Of the "writers", only "writers_at_once" can have a core at one time.
    SharedHeaps(SharedLayout& layout, std::size_t leaves, std::size_t writers, std::size_t writers_at_once)
        : leaves_(layout.take<SharedLeaf>(leaves)), decoding_gate_(layout.take_one<Gate>()),
          writers_(writers), writers_at_once_(writers_at_once) {}

    SharedLeaf& leaf(std::size_t number) const { return leaves_[number]; }
    std::size_t writers() const { return writers_; }

    bool are_contended() const {
        constexpr std::size_t most_for_one_heap = 3;
        return writers_at_once_ > most_for_one_heap * leaves_.size();
    }

    Gate& decoding_gate() const { return *decoding_gate_; }

private:
    std::span<SharedLeaf> leaves_;
    Gate* decoding_gate_;
    std::size_t writers_;
    std::size_t writers_at_once_;
};

} // namespace parallel_copy
