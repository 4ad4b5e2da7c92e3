#include "pure/timing/bottleneck.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

constexpr double good_part = 0.35;

bool exceeds(std::uint64_t part, double share, std::uint64_t whole) {
    return static_cast<double>(part) > share * static_cast<double>(whole);
}

std::optional<Bottleneck> find_in_feeding(const LoadTimes& load) {
    const ProcessTimes& leader = load.leader;
    const std::uint64_t starved = load.workers[Stage::claim] + load.workers[Stage::leader_wait];
    // Workers may decompress too, but those that are far ahead of the file being loaded have to stop.
    const std::uint64_t decompressing = leader[Stage::decompress] + load.workers[Stage::decompress];
    const std::uint64_t feeding = leader[Stage::read] + leader[Stage::sequences] + decompressing;
    if (!exceeds(starved, good_part, load.workers.total()) || !exceeds(feeding, good_part, leader.total()))
        return std::nullopt;
    if (leader[Stage::sequences] > std::max(leader[Stage::read], decompressing))
        return Bottleneck::sequences;
    const bool is_leader_busy = exceeds(leader[Stage::read], 2 * good_part, leader.total());
    return decompressing > leader[Stage::read] && !is_leader_busy ? Bottleneck::decompression
                                                                  : Bottleneck::reading;
}

// A leader that has workers spends time in these stages only if they cannot write the table.
std::optional<Bottleneck> find_in_writing(const ProcessTimes& leader) {
    const std::uint64_t writing = leader[Stage::parse] + leader[Stage::before_triggers] +
                                  leader[Stage::heap] + leader[Stage::index_keys] +
                                  leader[Stage::index_sort] + leader[Stage::index_merge];
    return exceeds(writing, 2 * good_part, leader.total()) ? std::optional(Bottleneck::writing)
                                                           : std::nullopt;
}

Bottleneck find_in_workers(const LoadTimes& load) {
    const ProcessTimes& workers = load.workers;
    const std::uint64_t elapsed = load.leader.total();
    const std::uint64_t busy = workers.total() - workers.waiting();
    const bool uses_all_cores = exceeds(workers.cpu + load.leader.cpu, 0.75, elapsed * load.cores);

    if (exceeds(workers[Stage::setup] + load.leader[Stage::setup], 0.5, elapsed * (load.worker_count + 1)))
        return Bottleneck::start_up;
    if (exceeds(workers[Stage::index_sort] + workers[Stage::index_merge], good_part, busy) &&
        load.keys_were_spilled)
        return Bottleneck::sort_memory;
    if (!uses_all_cores && load.worker_count <= load.cores &&
        exceeds(busy - std::min(busy, workers.cpu), good_part, busy))
        return Bottleneck::disk;
    if (uses_all_cores || load.worker_count >= load.cores)
        return Bottleneck::cores;
    if (load.worker_count < load.workers_wanted)
        return Bottleneck::workers_not_started;
    if (exceeds(workers[Stage::turn_wait] + workers[Stage::heap_wait], good_part, workers.total()))
        return Bottleneck::turns;
    if (exceeds(workers[Stage::index_merge], good_part, busy) &&
        !exceeds(busy, 0.75, elapsed * load.worker_count))
        return Bottleneck::one_index;
    return Bottleneck::workers_asked_for;
}

} // namespace

std::optional<Bottleneck> find_bottleneck_in_leader(const ProcessTimes& leader) {
    auto dominates = [&](Stage stage) { return exceeds(leader[stage], good_part, leader.total()); };
    if (dominates(Stage::input_wait))
        return Bottleneck::input;
    if (dominates(Stage::triggers))
        return Bottleneck::triggers;
    if (dominates(Stage::foreign_keys))
        return Bottleneck::foreign_keys;
    if (dominates(Stage::finish))
        return Bottleneck::single_rows;
    if (dominates(Stage::index_build))
        return Bottleneck::index_build;
    return std::nullopt;
}

Bottleneck find_bottleneck(const LoadTimes& load) {
    return find_bottleneck_in_leader(load.leader)
        .value_or(
            find_in_writing(load.leader).value_or(find_in_feeding(load).value_or(find_in_workers(load))));
}

} // namespace parallel_copy
