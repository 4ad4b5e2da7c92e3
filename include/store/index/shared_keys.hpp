// What the processes that sort and merge keys share during a round. A round is one launch of workers. It ends
// with the input, or when sorted runs take too much room.
#pragma once

#include "exchange/shared_file.hpp"
#include "exchange/shared_layout.hpp"

namespace parallel_copy {

class SharedKeys {
public:
    // Of the "sorters", only "sorters_at_once" can have a core at one time.
    SharedKeys(SharedLayout& layout, std::size_t sorters, std::size_t sorters_at_once, SharedFileSet* files)
        : round_(layout.take_one<Round>()), sorters_(sorters), sorters_at_once_(sorters_at_once),
          files_(files) {}

    // For the leader. It sets the other two before the merge.
    void begin_round() { new (round_) Round; }
    void set_processes(int count) { round_->processes = count; }
    void set_last_round(bool is_last) { round_->is_last = is_last; }

    int processes() const { return round_->processes; }
    bool is_last_round() const { return round_->is_last; }
    std::size_t sorters_at_once() const { return sorters_at_once_; }
    SharedFileSet* files() const { return files_; }

    // One process's part of maintenance_work_mem, in bytes.
    std::size_t memory_share() const {
        constexpr std::size_t least = std::size_t{512} * 1024;
        std::size_t total = static_cast<std::size_t>(maintenance_work_mem) * 1024;
        return std::max(least, total / std::max<std::size_t>(sorters_, 1));
    }

    void count_spill() const { round_->spills++; }
    void count_run(uint64 keys) const {
        round_->runs++;
        round_->keys_sorted += keys;
    }
    void count_merged(uint64 keys) const { round_->keys_merged += keys; }
    uint64 spills() const { return round_->spills; }
    uint64 runs() const { return round_->runs; }
    uint64 keys_sorted() const { return round_->keys_sorted; }
    uint64 keys_merged() const { return round_->keys_merged; }

    uint32 claim_task() const { return round_->next_task++; }

    // The earliest known duplicate that must fail the load. Later rows need no index entries.
    std::atomic<uint64>& fatal_line() const { return round_->fatal_line; }

private:
    struct Round {
        bool is_last = true;
        int processes = 0;
        std::atomic<uint64> spills = 0;
        std::atomic<uint64> runs = 0;
        std::atomic<uint64> keys_sorted = 0;
        std::atomic<uint64> keys_merged = 0;
        std::atomic<uint32> next_task = 0;
        std::atomic<uint64> fatal_line = UINT64_MAX;
    };

    Round* round_;
    std::size_t sorters_;
    std::size_t sorters_at_once_;
    SharedFileSet* files_;
};

} // namespace parallel_copy
