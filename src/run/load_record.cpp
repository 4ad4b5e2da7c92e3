#include "run/load_record.hpp"

extern "C" {
#include "utils/acl.h"
}

namespace parallel_copy {
namespace {

MemoryContext kept_memory = nullptr;
LoadRecord* kept = nullptr;

void replace_kept(const LoadRecord& record) {
    kept = nullptr;
    MemoryContext outer = MemoryContextSwitchTo(TopMemoryContext);
    if (kept_memory == nullptr)
        kept_memory = make_context("parallel_copy last load");
    MemoryContextReset(kept_memory);
    MemoryContextSwitchTo(kept_memory);

    auto* copy = make<LoadRecord>(record);
    copy->workers = make_span<ProcessTimes>(record.workers.size());
    std::copy(record.workers.begin(), record.workers.end(), copy->workers.begin());
    if (record.obstacle)
        copy->obstacle = {pstrdup(record.obstacle.reason), pstrdup(record.obstacle.remedy)};
    MemoryContextSwitchTo(outer);
    kept = copy;
}

} // namespace

LoadRecord::LoadRecord(Relation target) : table(target->rd_rel->relname), start(times_so_far()) {
    replace_kept(*this);
}

void LoadRecord::keep(uint64 row_count) {
    completed = true;
    rows = row_count;
    leader = times_so_far().since(start);
    replace_kept(*this);
}

const LoadRecord* LoadRecord::last() {
    return kept != nullptr && has_privs_of_role(GetUserId(), kept->user) ? kept : nullptr;
}

void LoadRecord::forget_last() {
    kept = nullptr;
}

ProcessTimes LoadRecord::all_workers() const {
    ProcessTimes sum;
    for (const ProcessTimes& worker : workers)
        sum += worker;
    return sum;
}

void LoadRecord::log_times() const {
    if (!message_level_is_interesting(DEBUG1))
        return;
    auto milliseconds = [](uint64 nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; };
    ProcessTimes sum = times_so_far().since(start);
    uint64 leader_cpu = sum.cpu;
    sum += all_workers();

    StringInfoData line;
    initStringInfo(&line);
    for (std::size_t i = 0; i < stage_count; i++)
        appendStringInfo(&line, " %s=%.1f", info_of(static_cast<Stage>(i)).key, milliseconds(sum.stages[i]));
    elog(DEBUG1, "parallel_copy timing: leader_cpu=%.1f%s", milliseconds(leader_cpu), line.data);
}

} // namespace parallel_copy
