// What a load did with its time. The connection keeps the record of its last load.
#pragma once

#include "model/obstacle.hpp"
#include "model/stages.hpp"
#include "server/memory.hpp"

namespace parallel_copy {

struct LoadRecord {
    // Until keep(), the last load counts as failed.
    explicit LoadRecord(Relation target);
    void keep(uint64 row_count);
    // Null if there was none, or if the current user lacks the privileges of the one who ran it.
    static const LoadRecord* last();
    static void forget_last();

    // Of the leader, and of the workers together, at level DEBUG1.
    void log_times() const;
    ProcessTimes all_workers() const;

    NameData table;
    Oid user = GetUserId();
    bool completed = false;
    uint64 rows = 0;
    bool is_small = false;
    bool settles_rows = false;
    bool keys_were_spilled = false; // More often than once for each process.
    Obstacle obstacle;
    int workers_wanted = 0;

    ProcessTimes start;
    ProcessTimes leader;
    std::span<ProcessTimes> workers;
};

// One sentence on what limited the load, and what would help.
const char* describe_limit(const LoadRecord& load);

} // namespace parallel_copy
