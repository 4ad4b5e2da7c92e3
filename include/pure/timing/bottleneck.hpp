// Tells from a load's times what held it back.
#pragma once

#include "pure/timing/process_times.hpp"

#include <optional>

namespace parallel_copy {

enum class Bottleneck : std::uint8_t {
    // The leader's own.
    input,
    triggers,
    foreign_keys,
    single_rows,
    index_build,
    writing, // Of a table that workers cannot write.
    // Its feeding of the workers.
    sequences,
    decompression,
    reading,
    // The workers'.
    start_up,
    sort_memory,
    disk,
    cores,
    workers_not_started,
    turns,
    one_index,
    workers_asked_for,
};

struct LoadTimes {
    ProcessTimes leader;
    ProcessTimes workers; // Their sum.
    std::size_t worker_count = 0;
    std::size_t workers_wanted = 0;
    std::size_t cores = 0;
    bool keys_were_spilled = false;
};

// What workers would not have helped with.
std::optional<Bottleneck> find_bottleneck_in_leader(const ProcessTimes& leader);

// For a load with workers: the first cause that accounts for a good part of its time.
Bottleneck find_bottleneck(const LoadTimes& load);

} // namespace parallel_copy
