// The values that the leader has drawn for each chunk, from sequences and clocks. Until it has, each entry
// holds the number of the draw that it is for.
#pragma once

#include "exchange/shared_layout.hpp"

namespace parallel_copy {

class DrawnValues {
public:
    enum class State : uint8 { demand_unknown, demand_posted, ready };

    DrawnValues(SharedLayout& layout, std::size_t slots, std::size_t most_for_a_chunk)
        : slots_(layout.take<Slot>(slots)), entries_(layout.take<int64>(slots * most_for_a_chunk)),
          most_for_a_chunk_(most_for_a_chunk) {}

    std::span<int64> room(uint64 chunk) const {
        return entries_.subspan(chunk % slots_.size() * most_for_a_chunk_, most_for_a_chunk_);
    }
    std::span<int64> entries(uint64 chunk) const { return room(chunk).first(slot(chunk).count); }
    State state(uint64 chunk) const { return slot(chunk).state; }

    // Call when that many entries are written.
    void set(uint64 chunk, State state, std::size_t count) {
        slot(chunk).count = count;
        slot(chunk).state = state;
    }

private:
    struct alignas(64) Slot {
        std::size_t count = 0;
        std::atomic<State> state = State::demand_unknown;
    };

    Slot& slot(uint64 chunk) const { return slots_[chunk % slots_.size()]; }

    std::span<Slot> slots_;
    std::span<int64> entries_;
    std::size_t most_for_a_chunk_;
};

} // namespace parallel_copy
