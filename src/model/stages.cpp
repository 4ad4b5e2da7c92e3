#include "model/stages.hpp"

#include <ctime>

extern "C" {
#include "utils/wait_event.h"
}

namespace parallel_copy {
namespace {

constexpr std::array<StageInfo, stage_count> stage_infos{{
    {"setup", "starting and ending", nullptr},
    {"read", "reading input", nullptr},
    {"decompress", "decompressing input", nullptr},
    {"sequences", "drawing sequence values", nullptr},
    {"parse", "parsing rows", nullptr},
    {"before_triggers", "running BEFORE triggers", nullptr},
    {"heap", "writing heap", nullptr},
    {"exclusive", "extending heap", nullptr},
    {"write_back", "writing to disk", nullptr},
    {"index_keys", "computing index keys", nullptr},
    {"index_sort", "sorting index keys", nullptr},
    {"index_merge", "filling indexes", nullptr},
    {"index_build", "building indexes", nullptr},
    {"finish", "handling single rows", nullptr},
    {"foreign_keys", "checking foreign keys", nullptr},
    {"triggers", "running triggers", nullptr},
    {"stock", "running stock COPY", nullptr},
    {"input_wait", "waiting for input", "ParallelCopyInput"},
    {"worker_wait", "waiting for workers", "ParallelCopyWorkers"},
    {"claim", "waiting for a chunk", "ParallelCopyChunk"},
    {"turn_wait", "waiting for its turn", "ParallelCopyTurn"},
    {"heap_wait", "waiting for a heap", "ParallelCopyHeap"},
    {"leader_wait", "waiting for the leader", "ParallelCopyLeader"},
}};

// One clock serves all loads of the process, also one within another. Each takes differences.
ProcessTimes elapsed;
Stage current = Stage::setup;
uint64 entered_at = 0;

uint64 nanoseconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<uint64>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

} // namespace

const StageInfo& info_of(Stage stage) {
    return stage_infos[static_cast<std::size_t>(stage)];
}

uint32 wait_event_for([[maybe_unused]] Stage stage) {
#if PG_VERSION_NUM >= 170000
    static std::array<uint32, stage_count> events{};
    uint32& event = events[static_cast<std::size_t>(stage)];
    if (event == 0)
        event = WaitEventExtensionNew(info_of(stage).wait_event);
    return event;
#else
    return PG_WAIT_EXTENSION;
#endif
}

Stage enter_stage(Stage stage) {
    uint64 now = nanoseconds(CLOCK_MONOTONIC);
    elapsed.stages[static_cast<std::size_t>(current)] += now - std::exchange(entered_at, now);
    return std::exchange(current, stage);
}

uint64 stage_clock() {
    return nanoseconds(CLOCK_MONOTONIC);
}

void shift_time_to(Stage stage, uint64 time) {
    time = std::min(time, stage_clock() - entered_at);
    elapsed.stages[static_cast<std::size_t>(stage)] += time;
    entered_at += time;
}

ProcessTimes times_so_far() {
    enter_stage(current);
    elapsed.cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    return elapsed;
}

} // namespace parallel_copy
