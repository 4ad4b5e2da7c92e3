// Tells from a load's times what held it back. The first cause that accounts for a good part of them is
// named.
#include "status/load_record.hpp"

#include "server/machine.hpp"

namespace parallel_copy {
namespace {

constexpr double good_part = 0.35;

bool exceeds(uint64 part, double share, uint64 whole) {
    return static_cast<double>(part) > share * static_cast<double>(whole);
}

const char* limit_without_workers(const LoadRecord& load) {
    if (load.obstacle)
        return psprintf("No worker could be used, as %s: %c%s", load.obstacle.reason,
                        pg_ascii_tolower(load.obstacle.remedy[0]), load.obstacle.remedy + 1);
    if (load.is_small)
        return "The input was too small to repay workers; parallel_copy.min_input_size sets that limit.";
    if (load.workers_wanted > 0)
        return "No worker could be started; raise max_parallel_workers and max_worker_processes.";
    return "One process did all the work; give the option parallel a number above 0.";
}

const char* limit_in_leader(const LoadRecord& load) {
    const ProcessTimes& leader = load.leader;
    auto dominates = [&](Stage stage) { return exceeds(leader[stage], good_part, leader.total()); };
    if (dominates(Stage::input_wait))
        return "The client or program could not deliver the input faster; no setting helps, but a file on "
               "the server would.";
    if (dominates(Stage::triggers))
        return "Triggers ran in the leader alone; disable those that the load can do without, or set "
               "session_replication_role to replica.";
    if (dominates(Stage::foreign_keys))
        return "The leader alone looked up the foreign keys; raise shared_buffers until the parents' indexes "
               "fit.";
    if (dominates(Stage::finish))
        return "The leader alone handled conflicts or filled indexes row by row; no setting helps, and "
               "parallel_copy.explain() names the cause.";
    return nullptr;
}

const char* limit_in_feeding(const LoadRecord& load, const ProcessTimes& workers) {
    const ProcessTimes& leader = load.leader;
    uint64 starved = workers[Stage::claim] + workers[Stage::leader_wait];
    uint64 feeding = leader[Stage::read] + leader[Stage::sequences];
    if (!exceeds(starved, good_part, workers.total()) || !exceeds(feeding, good_part, leader.total()))
        return nullptr;
    if (leader[Stage::sequences] > leader[Stage::read])
        return "Workers waited for the leader to draw sequence values; raise CACHE with ALTER SEQUENCE.";
    if (load.is_compressed)
        return "Workers waited for the leader to decompress the input; no setting helps, but zstd and lz4 "
               "are faster than gzip.";
    return "Workers waited for the leader to read the input; no setting helps, but a faster disk or input "
           "in the database's encoding would.";
}

const char* limit_in_workers(const LoadRecord& load, const ProcessTimes& workers) {
    uint64 elapsed = load.leader.total();
    uint64 busy = workers.total() - workers.waiting();
    bool uses_all_cores = exceeds(workers.cpu + load.leader.cpu, 0.75, elapsed * core_count());
    uint64 index_time = workers[Stage::index_sort] + workers[Stage::index_merge];

    if (exceeds(workers[Stage::setup] + load.leader[Stage::setup], 0.5, elapsed * (load.workers.size() + 1)))
        return "Starting the workers took most of the time; raise parallel_copy.min_input_size.";
    if (exceeds(index_time, good_part, busy) && load.keys_were_spilled)
        return "Index keys were sorted in many runs; raise maintenance_work_mem.";
    if (!uses_all_cores && load.workers.size() <= core_count() &&
        exceeds(busy - std::min(busy, workers.cpu), good_part, busy))
        return "Workers waited for the disk or for a busy processor; raise wal_buffers and max_wal_size, or "
               "put the WAL on a faster disk.";
    if (uses_all_cores || load.workers.size() >= core_count())
        return psprintf(
            "The machine's %zu cores were the limit; a higher number for parallel would not help.",
            core_count());
    if (std::ssize(load.workers) < load.workers_wanted)
        return psprintf(
            "Only %zu of %d workers could be started; raise max_parallel_workers and max_worker_processes.",
            load.workers.size(), load.workers_wanted);
    if (exceeds(workers[Stage::turn_wait] + workers[Stage::heap_wait], good_part, workers.total()))
        return "Workers waited for each other to extend the table; raise parallel_copy.chunk_size.";
    if (exceeds(workers[Stage::index_merge], good_part, busy) &&
        !exceeds(busy, 0.75, elapsed * load.workers.size()))
        return "Some workers filled an index while the others had finished; no setting helps, but creating "
               "the largest after the load would.";
    return "The workers were busy throughout; give the option parallel a higher number.";
}

} // namespace

const char* describe_limit(const LoadRecord& load) {
    if (!load.completed)
        return "The load failed, or is still running.";
    bool is_serial_by_choice = load.workers.empty() && !load.obstacle && !load.is_small;
    if (const char* limit = !load.workers.empty() || is_serial_by_choice ? limit_in_leader(load) : nullptr)
        return limit;
    if (load.workers.empty())
        return limit_without_workers(load);
    ProcessTimes workers = load.all_workers();
    const char* limit = limit_in_feeding(load, workers);
    return limit != nullptr ? limit : limit_in_workers(load, workers);
}

} // namespace parallel_copy
