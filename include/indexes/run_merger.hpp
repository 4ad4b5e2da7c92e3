// Merges the sorted runs of one index.
#pragma once

#include "indexes/runs.hpp"

namespace parallel_copy {

class RunMerger {
public:
    // There is at least one run. The files are those of all processes.
    RunMerger(std::span<const Run> runs, std::span<const SharedFile> files, const KeyOrder& order,
              std::size_t buffer_size);

    // The next keys in order, or none at the end. They last until the next call.
    std::span<SortKey> next_batch();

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
