// The chunks on their way from the leader to the workers, and the order among them.
#pragma once

#include "exchange/locks.hpp"
#include "pure/scan/syntax.hpp"

namespace parallel_copy {

// Whole rows, valid in the database's encoding.
struct Chunk {
    uint64 number = 0;
    uint64 line_before = 0; // The line number of the row before the chunk.
    uint64 offset = 0;      // In the ring.
    uint64 text_offset = 0; // In the text of all the input, unless that is binary.
    uint64 size = 0;
    uint64 ring_position = 0; // Releases its bytes.
    uint32 rows = 0;
    int encoding = 0; // Of its file.
    LineEnd line_end = LineEnd::unknown;
    bool starts_file = false;
    bool has_first_row = false; // Of its file, after any header.
    bool is_header = false;
    bool in_file = false; // One row that is too large for the ring.
};

enum class SequenceState : uint8 { demand_unknown, demand_posted, values_ready };

struct alignas(64) ChunkSlot {
    static constexpr int no_owner = -1;

    Chunk chunk;
    std::atomic<int> owner = no_owner;
    std::atomic<SequenceState> sequence_state = SequenceState::demand_unknown;
    uint32 sequence_value_count = 0;
    Signal changed;
};

struct ChunkCounters {
    alignas(64) std::atomic<uint64> published = 0;
    alignas(64) std::atomic<uint64> claimed = 0;
    alignas(64) std::atomic<uint64> turn = 0;
    alignas(64) std::atomic<uint64> last_wanted = UINT64_MAX;
    std::atomic<bool> closed = false;
};

class ChunkQueue {
public:
    ChunkQueue() = default;
    ChunkQueue(ChunkCounters* counters, std::span<ChunkSlot> slots) : counters_(counters), slots_(slots) {}

    std::size_t capacity() const { return slots_.size(); }
    uint64 published() const { return counters_->published; }
    ChunkSlot& slot(uint64 number) const { return slots_[number % slots_.size()]; }

    // For the leader. The chunk that last had the slot must be finished.
    void publish(const Chunk& chunk);
    void close();
    void reopen();

    // Waits for a chunk. Returns null when there will be no more.
    const Chunk* claim(int worker);

    // After a bad row, later chunks no longer matter, but an earlier one may hold an earlier bad row.
    void abandon_after(uint64 number);
    bool is_abandoned(uint64 number) const { return number > counters_->last_wanted; }
    bool has_failed() const { return counters_->last_wanted != UINT64_MAX; }

    // Chunks take turns in the order of the input. Returns false if the chunk was abandoned.
    bool await_turn(uint64 number);
    void pass_turn(uint64 number);

private:
    void wake_everyone();

    ChunkCounters* counters_ = nullptr;
    std::span<ChunkSlot> slots_;
};

} // namespace parallel_copy
