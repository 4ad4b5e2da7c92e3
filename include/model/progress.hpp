// What the view parallel_copy.progress shows beyond pg_stat_progress_copy. It lies in the spare counters of
// the server's own report, and so is visible to the same users. In a worker, none of this has an effect.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy::progress {

// The view has these numbers too.
enum class Phase : uint8 {
    loading = 1,
    filling_indexes,
    handling_rows,
    building_indexes,
    foreign_keys,
    triggers,
    finding_chunks
};

void begin();
void set_phase(Phase phase);
void set_workers(int count);
void set_file(std::size_t number, std::size_t count);
void set_rejects(uint64 count);
// How far a phase other than loading has come, in any unit.
void set_work(uint64 done, uint64 total);

} // namespace parallel_copy::progress
