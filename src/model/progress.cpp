#include "model/progress.hpp"

extern "C" {
#include "access/parallel.h"
#include "pgstat.h"
#include "utils/timestamp.h"
}

namespace parallel_copy::progress {
namespace {

// COPY has the first seven, and building an index overwrites 9 to 12, 15 and 16. The view counts from 1.
enum Counter : int {
    phase_and_workers = 7,
    file_and_file_count = 8,
    rejects = 13,
    load_start = 14,
    phase_start = 17,
    work_done = 18,
    work_total = 19,
};

constexpr int64 phase_bits = 0xff;

void set(Counter counter, uint64 value) {
    if (!IsParallelWorker())
        pgstat_progress_update_param(counter, static_cast<int64>(value));
}

int64 get(Counter counter) {
    return MyBEEntry->st_progress_param[counter];
}

} // namespace

void begin() {
    set(load_start, GetCurrentTimestamp());
    set_phase(Phase::loading);
}

void set_phase(Phase phase) {
    set_work(0, 0);
    set(phase_start, GetCurrentTimestamp());
    set(phase_and_workers, (get(phase_and_workers) & ~phase_bits) | static_cast<int64>(phase));
}

void set_workers(int count) {
    set(phase_and_workers, (get(phase_and_workers) & phase_bits) | int64{count} << 8);
}

void set_file(std::size_t number, std::size_t count) {
    set(file_and_file_count, number | count << 32);
}

void set_rejects(uint64 count) {
    set(rejects, count);
}

void set_work(uint64 done, uint64 total) {
    set(work_total, total);
    set(work_done, done);
}

} // namespace parallel_copy::progress
