// The names of the stages, and the clock that divides a process's time among them.
#pragma once

#include "server/postgres.hpp"

#include "pure/timing/process_times.hpp"

namespace parallel_copy {

struct StageInfo {
    const char* key; // For the debug message.
    const char* name;
    const char* wait_event; // Null for work.
};

const StageInfo& info_of(Stage stage);
// What pg_stat_activity shows during the wait.
uint32 wait_event_for(Stage stage);

// Of this process since it began.
ProcessTimes times_so_far();

// Returns the stage before.
Stage enter_stage(Stage stage);

// For work that is timed by samples. The nanoseconds are taken from the current stage.
uint64 stage_clock();
void shift_time_to(Stage stage, uint64 time);

// After an error, time counts for this stage until an outer one ends.
template <class Work>
void in_stage(Stage stage, Work work) {
    Stage outer = enter_stage(stage);
    work();
    enter_stage(outer);
}

} // namespace parallel_copy
