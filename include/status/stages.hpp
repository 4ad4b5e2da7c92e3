// Where a process's time goes.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

enum class Stage : uint8 {
    setup,
    read,
    sequences,
    parse,
    heap,
    exclusive,
    write_back,
    index_keys,
    index_sort,
    index_merge,
    finish,
    foreign_keys,
    triggers,
    // Waits.
    input_wait,
    worker_wait,
    claim,
    turn_wait,
    heap_wait,
    leader_wait,
    count,
};

inline constexpr std::size_t stage_count = static_cast<std::size_t>(Stage::count);

struct StageInfo {
    const char* key; // For the debug message.
    const char* name;
    const char* wait_event; // Null for work.
};

const StageInfo& info_of(Stage stage);
// What pg_stat_activity shows during the wait.
uint32 wait_event_for(Stage stage);

// In nanoseconds. Each moment counts for one stage.
struct ProcessTimes {
    std::array<uint64, stage_count> stages{};
    uint64 cpu = 0;

    // Of this process since it began.
    static ProcessTimes now();

    uint64 operator[](Stage stage) const { return stages[static_cast<std::size_t>(stage)]; }
    uint64 total() const { return std::accumulate(stages.begin(), stages.end(), uint64{0}); }
    uint64 waiting() const;
    ProcessTimes& operator+=(const ProcessTimes& other);
    ProcessTimes since(const ProcessTimes& start) const;
};

// Returns the stage before.
Stage enter_stage(Stage stage);

// After an error, time counts for this stage until an outer one ends.
template <class Work>
void in_stage(Stage stage, Work work) {
    Stage outer = enter_stage(stage);
    work();
    enter_stage(outer);
}

} // namespace parallel_copy
