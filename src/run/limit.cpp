// Words what held a load back, and the remedy.
#include "run/load_record.hpp"

#include "pure/timing/bottleneck.hpp"
#include "server/machine.hpp"

extern "C" {
#include "utils/acl.h"
}

namespace parallel_copy {
namespace {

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

const char* describe(Bottleneck bottleneck, const LoadRecord& load) {
    switch (bottleneck) {
    case Bottleneck::input:
        return "The client or program could not deliver the input faster; no setting helps, but a file on "
               "the server would.";
    case Bottleneck::triggers:
        if (pg_parameter_aclcheck("session_replication_role", load.user, ACL_SET) != ACLCHECK_OK)
            return "Triggers ran in the leader alone; disable those that the load can do without.";
        return "Triggers ran in the leader alone; disable those that the load can do without, or set "
               "session_replication_role to replica.";
    case Bottleneck::foreign_keys:
        return "The leader alone looked up the foreign keys; raise shared_buffers until the parents' indexes "
               "fit.";
    case Bottleneck::single_rows:
        return "The leader alone handled conflicts or filled indexes row by row; no setting helps, and "
               "parallel_copy.explain() names the cause.";
    case Bottleneck::index_build:
        return "The server built indexes after the rows were stored; raise maintenance_work_mem and "
               "max_parallel_maintenance_workers.";
    case Bottleneck::writing:
        return "Only the leader could write the table; no setting helps, and parallel_copy.explain() names "
               "the cause.";
    case Bottleneck::sequences:
        return "Workers waited for the leader to draw the values of defaults; no setting helps.";
    case Bottleneck::decompression:
        return "Workers waited for the input to be decompressed; no setting helps, but zstd and lz4 are the "
               "fastest, and many files of a pattern are decompressed at once.";
    case Bottleneck::reading:
        return "Workers waited for the leader to read the input; no setting helps, but a faster disk or "
               "input in the database's encoding would.";
    case Bottleneck::start_up:
        return "Starting the workers took most of the time; raise parallel_copy.min_input_size.";
    case Bottleneck::sort_memory:
        return "Index keys were sorted in many runs; raise maintenance_work_mem.";
    case Bottleneck::disk:
        return "Workers waited for the disk or for a busy processor; raise wal_buffers and max_wal_size, or "
               "put the WAL on a faster disk.";
    case Bottleneck::cores:
        return psprintf(
            "The machine's %zu cores were the limit; a higher number for parallel would not help.",
            core_count());
    case Bottleneck::workers_not_started:
        return psprintf(
            "Only %zu of %d workers could be started; raise max_parallel_workers and max_worker_processes.",
            load.workers.size(), load.workers_wanted);
    case Bottleneck::turns:
        return "Workers waited for each other to extend the table; raise parallel_copy.chunk_size.";
    case Bottleneck::one_index:
        if (load.settles_rows)
            return "Some workers filled an index while the others had finished; no setting helps, as one "
                   "worker fills each unique index under on_conflict and on_error reject.";
        return "Some workers filled an index while the others had finished; no setting helps, but creating "
               "the largest after the load would.";
    case Bottleneck::workers_asked_for:
        return "The workers were busy throughout; give the option parallel a higher number.";
    }
    pg_unreachable();
}

} // namespace

const char* describe_limit(const LoadRecord& load) {
    if (!load.completed)
        return "The load failed, or is still running.";
    if (!load.workers.empty())
        return describe(find_bottleneck({.leader = load.leader,
                                         .workers = load.all_workers(),
                                         .worker_count = load.workers.size(),
                                         .workers_wanted = static_cast<std::size_t>(load.workers_wanted),
                                         .cores = core_count(),
                                         .keys_were_spilled = load.keys_were_spilled}),
                        load);

    std::optional<Bottleneck> bottleneck = find_bottleneck_in_leader(load.leader);
    return bottleneck && !load.obstacle && !load.is_small ? describe(*bottleneck, load)
                                                          : limit_without_workers(load);
}

} // namespace parallel_copy
