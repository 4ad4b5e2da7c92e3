#include "store/index/merge.hpp"

#include "model/progress.hpp"
#include "model/stages.hpp"
#include "server/bypass/wal_writer.hpp"
#include "store/index/btree_filler.hpp"
#include "store/index/key_ranges.hpp"
#include "store/index/run_combiner.hpp"
#include "store/index/run_merger.hpp"

#include <tuple>

extern "C" {
#include "access/genam.h"
#include "access/table.h"
}

namespace parallel_copy {
namespace {

// Passes keys to the filler. It drops those of rows that come after a failure, and tells repeated ones apart.
class KeyFilter {
public:
    KeyFilter(const KeyOrder& order, BtreeFiller& filler) : order_(order), filler_(filler) {}

    void insert(std::span<SortKey> keys, uint64 last_line) {
        if (filler_.duplicates() == Duplicates::allowed) {
            filler_.insert(keys);
            return;
        }

        std::size_t count = 0;
        repeats_.clear();
        for (const SortKey& key : keys) {
            if (key.line() > last_line)
                continue;
            // The first with its key may get no entry either, so the index cannot tell of the others.
            if (previous_ && order_.same_key(*previous_, key) && order_.must_be_unique(key.tuple))
                repeats_.push(key);
            else
                previous_ = keys[count++] = key;
        }
        if (count > 0) {
            memory_.reset(Arena::block_size);
            previous_ = copy_key(keys[count - 1], order_, memory_);
        }
        filler_.insert(keys.first(count));
        for (const SortKey& key : repeats_)
            filler_.add_repeat(key);
    }

private:
    const KeyOrder& order_;
    BtreeFiller& filler_;
    std::optional<SortKey> previous_;
    Arena memory_; // Keeps the previous key when its batch is gone.
    Array<SortKey> repeats_;
};

struct Task {
    std::span<const Run> runs; // Of one index.
    KeyRange range;
    uint64 bytes;
};

void merge_range(const LoadPlan& plan, const SharedKeys& shared, const Task& task, Outbox& leader,
                 std::optional<uint64> failed_line) {
    uint32 number = task.runs[0].index;
    const IndexPlan& index_plan = plan.route.indexes[number];
    if (!index_plan.unique && (failed_line || shared.fatal_line() != UINT64_MAX))
        return;
    Relation table = table_open(plan.route.leaves[index_plan.leaf].relation, RowExclusiveLock);
    Relation index = index_open(index_plan.index, RowExclusiveLock);
    KeyOrder order(index);

    std::span<SharedFile> files = make_span<SharedFile>(shared.processes() + 1);
    open_run_files(shared, task.runs, files);
    Array<Run> runs = cut_runs(task.runs, files, order, task.range);
    bool takes_passes = runs.size() > most_runs_in_a_merge(shared) && runs_may_be_combined();
    if (takes_passes) {
        files.back() = SharedFile::create(shared.files(), FileKind::combined_runs, MyProcPid);
        combine_runs(shared, runs, files, order);
    }

    BtreeFiller filler(plan, shared, number, table, index, order, leader);
    KeyFilter filter(order, filler);
    uint64 last_line = failed_line ? std::max<uint64>(*failed_line, 1) - 1 : UINT64_MAX;
    RunMerger(shared, runs.span(), files, order).for_each_batch([&](std::span<SortKey> keys) {
        filter.insert(keys, std::min(last_line, shared.fatal_line().load()));
        keep_wal_moving();
        shared.count_merged(keys.size());
        progress::set_work(shared.keys_merged(), shared.keys_sorted());
    });
    filler.close();
    for (SharedFile& file : files)
        file.close();
    if (takes_passes)
        SharedFile::remove(shared.files(), FileKind::combined_runs, MyProcPid);
    index_close(index, RowExclusiveLock);
    table_close(table, RowExclusiveLock);
}

uint64 total(std::span<const Run> runs, uint64 Run::*field) {
    return std::accumulate(runs.begin(), runs.end(), uint64{0},
                           [&](uint64 sum, const Run& run) { return sum + run.*field; });
}

// About two tasks for each process even out their time.
uint32 count_ranges(const LoadPlan& plan, const SharedKeys& shared, std::span<const Run> runs,
                    uint64 all_bytes, uint64 processes) {
    // A process may wait for another transaction's key. It must not hold later ones, which an INSERT of
    // ascending keys would come to.
    if (plan.settles_duplicates_in(plan.route.indexes[runs[0].index]))
        return 1;
    // Away from the right edge, the server leaves inner pages half empty. Only large keys need many of them.
    constexpr uint64 large_key = BLCKSZ / 16;
    uint64 bytes = total(runs, &Run::size);
    if (bytes > large_key * total(runs, &Run::keys))
        return 1;

    uint64 worth_a_range = std::min<uint64>(uint64{1024} * 1024, shared.memory_share() / 4);
    uint64 most = std::clamp<uint64>(bytes / worth_a_range, 1, processes);
    return std::min(most, (2 * processes * bytes - 1) / all_bytes + 1);
}

// Every process arrives at the same list. The largest task comes first, as it bounds the time.
Array<Task> list_tasks(const LoadPlan& plan, const SharedKeys& shared, std::size_t processes) {
    Array<Run> runs = list_runs(shared);
    std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) {
        return std::tie(a.index, a.process, a.offset) < std::tie(b.index, b.process, b.offset);
    });
    uint64 all_bytes = total(runs.span(), &Run::size);

    Array<Task> tasks;
    for (Run* first = runs.begin(); first != runs.end();) {
        Run* end = std::find_if(first, runs.end(), [&](const Run& run) { return run.index != first->index; });
        uint64 bytes = total({first, end}, &Run::size);
        uint32 count = count_ranges(plan, shared, {first, end}, all_bytes, processes);
        for (uint32 number = 0; number < count; number++)
            tasks.push({{first, end}, {number, count}, bytes / count});
        first = end;
    }
    std::sort(tasks.begin(), tasks.end(), [](const Task& a, const Task& b) {
        return std::tie(b.bytes, a.range.number, a.runs[0].index) <
               std::tie(a.bytes, b.range.number, b.runs[0].index);
    });
    return tasks;
}

} // namespace

void merge_runs(const LoadPlan& plan, const SharedKeys& shared, Outbox& leader,
                std::optional<uint64> failed_line) {
    if (!plan.route.has_index(IndexStrategy::sorted))
        return;

    MemoryContext memory = make_context("parallel_copy merge");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    // Processes that take turns on a core would only wait for each other's locks on an index.
    std::size_t processes =
        std::clamp<std::size_t>(shared.sorters_at_once(), 1, failed_line ? 1 : shared.processes());
    Array<Task> tasks = list_tasks(plan, shared, processes);
    MemoryContext index_memory = make_context("parallel_copy index");
    MemoryContextSwitchTo(index_memory);

    in_stage(Stage::index_merge, [&] {
        for (uint32 next = 0; (next = shared.claim_task()) < tasks.size();) {
            merge_range(plan, shared, tasks[next], leader, failed_line);
            MemoryContextReset(index_memory);
        }
    });
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
}

} // namespace parallel_copy
