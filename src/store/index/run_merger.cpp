#include "store/index/run_merger.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t max_run_buffer = std::size_t{128} * 1024;
constexpr std::size_t batch_bytes = std::size_t{512} * 1024;

} // namespace

RunMerger::RunMerger(const SharedKeys& shared, std::span<const Run> runs, std::span<const SharedFile> files,
                     const KeyOrder& order)
    : order_(order), sources_(make_span<Source>(runs.size())), nodes_(make_span<Player>(runs.size())) {
    std::size_t buffer_size = std::clamp(most_runs_in_a_merge(shared) / runs.size() * min_run_buffer,
                                         min_run_buffer, max_run_buffer);
    for (std::size_t i = 0; i < runs.size(); i++) {
        sources_[i].reader = make<RunReader>(files[runs[i].process], runs[i], order, buffer_size);
        sources_[i].has_key = sources_[i].reader->advance();
    }
    play_all_matches();
}

RunMerger::Player RunMerger::player_of(uint64 source) const {
    if (!sources_[source].has_key)
        return {UINT64_MAX, source};
    return {ranks_by_prefix_ ? sources_[source].reader->key().prefix : 0, source};
}

inline bool RunMerger::precedes(Player a, Player b) const {
    if (likely(a.rank != b.rank))
        return a.rank < b.rank;
    const Source& first = sources_[a.source];
    const Source& second = sources_[b.source];
    if (!first.has_key || !second.has_key)
        return first.has_key;
    return order_.compare(first.reader->key(), second.reader->key()) < 0;
}

void RunMerger::play_all_matches() {
    std::size_t count = sources_.size();
    std::span<Player> winners = make_span<Player>(2 * count);
    for (std::size_t source = 0; source < count; source++)
        winners[count + source] = player_of(source);
    for (std::size_t node = count - 1; node > 0; node--) {
        CHECK_FOR_INTERRUPTS();
        winners[node] = winners[2 * node];
        nodes_[node] = winners[2 * node + 1];
        if (precedes(nodes_[node], winners[node]))
            std::swap(nodes_[node], winners[node]);
    }
    nodes_[0] = winners[1];
    pfree(winners.data());
}

inline void RunMerger::advance_winner() {
    uint64 source = nodes_[0].source;
    sources_[source].has_key = sources_[source].reader->advance();
    Player winner = player_of(source);
    for (std::size_t node = (sources_.size() + source) / 2; node > 0; node /= 2) {
        // A swap without a branch, which scattered keys would mispredict every other time.
        Player& loser = nodes_[node];
        uint64 mask = -static_cast<uint64>(precedes(loser, winner));
        Player change{(winner.rank ^ loser.rank) & mask, (winner.source ^ loser.source) & mask};
        winner = {winner.rank ^ change.rank, winner.source ^ change.source};
        loser = {loser.rank ^ change.rank, loser.source ^ change.source};
    }
    nodes_[0] = winner;
}

void RunMerger::fill_batch() {
    batch_.clear();
    copies_.reset(2 * batch_bytes);
    while (sources_[nodes_[0].source].has_key && copies_.bytes_in_use() <= batch_bytes) {
        CHECK_FOR_INTERRUPTS();
        const SortKey& key = sources_[nodes_[0].source].reader->key();
        batch_.push(copy_key(key, order_, copies_));
        advance_winner();
    }
}

// Each run is in the true order, so no key that remains is less than its run's next.
bool RunMerger::batch_is_right() const {
    auto is_overtaken = [&](const Source& source) {
        return source.has_key && order_.compare(source.reader->key(), batch_.back()) < 0;
    };
    return order_.is_sorted(batch_.span()) && std::none_of(sources_.begin(), sources_.end(), is_overtaken);
}

// Trusting a hint and checking the result takes one comparison for a key, not one for each match.
std::span<SortKey> RunMerger::next_batch() {
    if (ranks_by_prefix_ && order_.prefix_is_hint() && sources_.size() > 1) {
        for (Source& source : sources_)
            source.batch_start = source.reader->offset();
        fill_batch();
        if (batch_is_right())
            return batch_.span();

        ranks_by_prefix_ = false;
        for (Source& source : sources_)
            source.has_key = source.reader->return_to(source.batch_start);
        play_all_matches();
    }
    fill_batch();
    return batch_.span();
}

} // namespace parallel_copy
