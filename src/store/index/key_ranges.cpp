#include "store/index/key_ranges.hpp"

namespace parallel_copy {
namespace {

// Finds entries in a run by its marks.
class RunSearch {
public:
    RunSearch(const Run& run, const SharedFile& file, const KeyOrder& order)
        : run_(run), file_(file), order_(order) {}

    // The run's start counts as a mark. A last one at its end does not.
    std::size_t mark_count() const {
        std::size_t stored = run_.size / mark_distance;
        return stored > 0 && offset_of(stored) == end() ? stored : stored + 1;
    }

    IndexTuple copy_entry_at(std::size_t mark) const {
        RunReader reader = read_from(offset_of(mark));
        reader.advance();
        IndexTuple copy = CopyIndexTuple(reader.key().tuple);
        reader.close();
        return copy;
    }

    // The offset of the first entry that is not less than the bound.
    uint64 find(IndexTuple bound) const {
        std::size_t low = 0;
        for (std::size_t high = mark_count(); high - low > 1;) {
            std::size_t middle = low + (high - low) / 2;
            IndexTuple entry = copy_entry_at(middle);
            (order_.compare_columns(entry, bound) < 0 ? low : high) = middle;
            pfree(entry);
        }
        RunReader reader = read_from(offset_of(low));
        while (reader.advance() && order_.compare_columns(reader.key().tuple, bound) < 0)
            CHECK_FOR_INTERRUPTS();
        reader.close();
        return reader.offset();
    }

    uint64 end() const { return run_.offset + run_.size; }

private:
    uint64 offset_of(std::size_t mark) const {
        uint64 offset = run_.offset;
        if (mark > 0)
            file_.read(end() + (mark - 1) * sizeof(offset),
                       {reinterpret_cast<char*>(&offset), sizeof(offset)});
        return offset;
    }

    RunReader read_from(uint64 offset) const {
        return {file_, {run_.index, run_.process, offset, end() - offset}, order_, min_run_buffer};
    }

    const Run& run_;
    const SharedFile& file_;
    const KeyOrder& order_;
};

// Entries at even distances through all runs, sorted.
Array<IndexTuple> sample_keys(std::span<const Run> runs, std::span<const SharedFile> files,
                              const KeyOrder& order, uint32 range_count) {
    constexpr std::size_t samples_for_each_range = 32;
    std::size_t marks = 0;
    for (const Run& run : runs)
        marks += run.size / mark_distance + 1;
    std::size_t step = std::max<std::size_t>(marks / (samples_for_each_range * range_count), 1);

    Array<IndexTuple> samples;
    std::size_t next = 0;
    for (const Run& run : runs) {
        RunSearch search(run, files[run.process], order);
        std::size_t count = search.mark_count();
        // The steps vary, lest runs of one length all be sampled at the same places.
        for (; next < count; next += step + (step > 1 ? samples.size() % 2 : 0))
            samples.push(search.copy_entry_at(next));
        next -= count;
    }
    auto compare = [](const void* a, const void* b, void* by) {
        return static_cast<const KeyOrder*>(by)->compare_columns(*static_cast<const IndexTuple*>(a),
                                                                 *static_cast<const IndexTuple*>(b));
    };
    qsort_interruptible(samples.data(), samples.size(), sizeof(IndexTuple), compare,
                        const_cast<KeyOrder*>(&order));
    return samples;
}

} // namespace

Array<Run> cut_runs(std::span<const Run> runs, std::span<const SharedFile> files, const KeyOrder& order,
                    KeyRange range) {
    Array<Run> parts;
    if (range.count == 1) {
        parts.append(runs);
        return parts;
    }

    Array<IndexTuple> samples = sample_keys(runs, files, order, range.count);
    for (const Run& run : runs) {
        CHECK_FOR_INTERRUPTS();
        RunSearch search(run, files[run.process], order);
        auto start_of = [&](uint32 number) {
            if (number == 0 || number == range.count)
                return number == 0 ? run.offset : search.end();
            return search.find(samples[samples.size() * number / range.count]);
        };
        uint64 start = start_of(range.number);
        uint64 end = start_of(range.number + 1);
        // Only an operator class that contradicts itself can do this, and keys would then be lost or
        // repeated.
        if (end < start)
            ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
                    errmsg("the keys of an index do not have a consistent order"));
        parts.push({run.index, run.process, start, end - start});
    }
    return parts;
}

} // namespace parallel_copy
