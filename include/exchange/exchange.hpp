// The shared memory of a load, as one process sees it.
#pragma once

#include "exchange/channel.hpp"
#include "exchange/chunk_queue.hpp"
#include "model/load_plan.hpp"

extern "C" {
#include "access/xlogdefs.h"
#include "storage/dsm.h"
#include "storage/sharedfileset.h"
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

struct ExchangeSizes {
    std::size_t plan_bytes = 0;
    std::size_t leaves = 0;
    std::size_t workers = 0;
    std::size_t workers_at_once = 0; // Those that can have a core at one time.
    std::size_t slots = 0;
    std::size_t sequence_values_per_slot = 0;
    std::size_t ring_bytes = 0;
};

// A round is one launch of workers. It ends with the input, or when sorted runs take too much room.
struct Round {
    bool is_last = true; // Known when merging begins.
    int processes = 0;
    std::atomic<uint64> spills = 0;
    std::atomic<uint64> runs = 0;
    std::atomic<uint64> keys_sorted = 0;
    std::atomic<uint64> keys_merged = 0;
    std::atomic<uint32> next_task = 0;
    // The earliest known duplicate that must fail the load. Later rows need no index entries.
    std::atomic<uint64> fatal_line = UINT64_MAX;
    std::atomic<bool> merging = false;
    Signal merge_begun;
};

struct SharedLoad {
    ExchangeSizes sizes;
    Doorbell leader;
    CommandId command = InvalidCommandId;
    RepOriginId origin = 0;
    std::atomic<int> transaction_flags = 0;
    ChunkCounters chunks;
    Round round;
    Gate decoding_gate;
    SharedFileSet files;
};

class Exchange {
public:
    static Exchange* create(const LoadPlan& plan, ExchangeSizes sizes);
    static Exchange* attach(dsm_handle handle);
    void detach() const { dsm_detach(segment); }

    std::span<int64> sequence_values(uint64 chunk) const;
    // One process's part of maintenance_work_mem, in bytes.
    std::size_t memory_share() const;

    dsm_segment* segment = nullptr;
    SharedLoad* shared = nullptr;
    LoadPlan plan;
    ChunkQueue chunks;
    std::span<SharedLeaf> leaves;
    std::span<Channel> channels;
    std::span<ProcessTimes> worker_times;
    char* ring = nullptr;

private:
    // Finds the parts of a segment at "base", constructs them if asked, and returns its size.
    std::size_t lay_out(uintptr_t base, const ExchangeSizes& sizes, bool construct);

    char* plan_bytes_ = nullptr;
    std::span<int64> sequence_values_;
};

} // namespace parallel_copy
