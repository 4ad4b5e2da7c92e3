// Where a load's time goes, summed over its processes.
#pragma once

#include "server/postgres.hpp"

#include <ctime>

namespace parallel_copy {

enum class Stage : uint8 {
    claim,       // Waiting for a chunk.
    parse,       // From bytes to tuples.
    turn_wait,   // Waiting to place rows.
    exclusive,   // Placing rows, which one process does at a time. Part of "heap".
    heap,        // Writing heap and TOAST pages.
    index_keys,  // Computing keys, and inserting those that are not sorted first.
    index_sort,  // Sorting keys and writing runs.
    index_merge, // Merging runs into B-trees.
    finish,      // The leader's indexes, foreign keys and triggers.
    count,
};

inline uint64 nanoseconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<uint64>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

class StageTimes {
public:
    template <class Work>
    void measure(Stage stage, Work work) {
        uint64 start = nanoseconds(CLOCK_MONOTONIC);
        work();
        add(stage, nanoseconds(CLOCK_MONOTONIC) - start);
    }

    void add(Stage stage, uint64 elapsed) { totals_[static_cast<std::size_t>(stage)] += elapsed; }

    // At level DEBUG1.
    void report(uint64 leader_cpu) const;

private:
    std::array<std::atomic<uint64>, static_cast<std::size_t>(Stage::count)> totals_{};
};

} // namespace parallel_copy
