#include "store/index/run_combiner.hpp"

#include "store/index/run_merger.hpp"

namespace parallel_copy {
namespace {

Run merge_into_one(const SharedKeys& shared, std::span<const Run> runs, std::span<SharedFile> files,
                   const KeyOrder& order) {
    MemoryContext memory = make_context("parallel_copy merge pass");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    SharedFile& output = files.back();
    uint64 start = output.size();
    Array<char> entries;
    RunMerger(shared, runs, files, order).for_each_batch([&](std::span<const SortKey> keys) {
        entries.clear();
        for (const SortKey& key : keys)
            append_entry(entries, key, order);
        output.append(entries.span());
    });
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return {runs[0].index, static_cast<uint32>(files.size() - 1), start, output.size() - start};
}

} // namespace

// The runs form a queue, so the long ones come last. The first merge takes only so many that all later ones
// are full, which rewrites the fewest keys.
void combine_runs(const SharedKeys& shared, Array<Run>& runs, std::span<SharedFile> files,
                  const KeyOrder& order) {
    std::size_t most = most_runs_in_a_merge(shared);
    std::size_t first = 0;
    while (runs.size() - first > most) {
        std::size_t count = (runs.size() - first - 2) % (most - 1) + 2;
        runs.push(merge_into_one(shared, runs.span().subspan(first, count), files, order));
        first += count;
    }
    std::memmove(runs.data(), runs.data() + first, (runs.size() - first) * sizeof(Run));
    runs.resize(runs.size() - first);
}

} // namespace parallel_copy
