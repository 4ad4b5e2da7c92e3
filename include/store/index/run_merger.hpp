// Merges the sorted runs of one index.
#pragma once

#include "store/index/runs.hpp"

namespace parallel_copy {

class RunMerger {
public:
    // There is at least one run. "files" are theirs, by process.
    RunMerger(const SharedKeys& shared, std::span<const Run> runs, std::span<const SharedFile> files,
              const KeyOrder& order);

    // Passes on all keys in order. A batch, and what "consume" allocates, last only for its call.
    template <class Consumer>
    void for_each_batch(Consumer consume) {
        MemoryContext memory = make_context("parallel_copy index batch");
        MemoryContext outer = MemoryContextSwitchTo(memory);
        for (std::span<SortKey> batch; !(batch = next_batch()).empty(); MemoryContextReset(memory))
            consume(batch);
        MemoryContextSwitchTo(outer);
        MemoryContextDelete(memory);
    }

private:
    struct Source {
        RunReader* reader;
        bool has_key;
        uint64 batch_start; // In the file.
    };

    // Stands for a source's next key. Where ranks differ they decide, with no visit to the key.
    struct Player {
        uint64 rank;
        uint64 source;
    };

    Player player_of(uint64 source) const;
    bool precedes(Player a, Player b) const;
    void play_all_matches();
    void advance_winner();
    void fill_batch();
    bool batch_is_right() const;
    std::span<SortKey> next_batch();

    const KeyOrder& order_;
    std::span<Source> sources_;
    // A tournament. Node 0 holds the winner and the others the loser of a match. The children of node n are
    // 2n and 2n + 1, where numbers from the count of sources up mean the sources themselves.
    std::span<Player> nodes_;
    bool ranks_by_prefix_ = true;
    Arena copies_;
    Array<SortKey> batch_;
};

} // namespace parallel_copy
