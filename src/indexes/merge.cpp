#include "indexes/merge.hpp"

#include "indexes/btree_filler.hpp"
#include "indexes/runs.hpp"
#include "status/progress.hpp"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
}

namespace parallel_copy {
namespace {

constexpr std::size_t max_run_buffer = std::size_t{128} * 1024;
constexpr std::size_t batch_bytes = std::size_t{512} * 1024;

// The readers form a heap, with the least key first.
class RunMerger {
public:
    explicit RunMerger(const KeyOrder& order) : order_(order) {}

    void add(RunReader* reader) {
        if (!reader->advance())
            return;
        readers_.push(reader);
        std::push_heap(readers_.begin(), readers_.end(), [&](auto* a, auto* b) { return precedes(b, a); });
    }

    bool done() const { return readers_.empty(); }
    const SortKey& key() const { return readers_[0]->key(); }

    void advance() {
        if (!readers_[0]->advance()) {
            readers_[0] = readers_.back();
            readers_.resize(readers_.size() - 1);
        }
        for (std::size_t parent = 0, child = 1; child < readers_.size();
             parent = child, child = 2 * child + 1) {
            if (child + 1 < readers_.size() && precedes(readers_[child + 1], readers_[child]))
                child++;
            if (!precedes(readers_[child], readers_[parent]))
                break;
            std::swap(readers_[parent], readers_[child]);
        }
    }

private:
    bool precedes(const RunReader* a, const RunReader* b) const {
        return order_.compare(a->key(), b->key()) < 0;
    }

    const KeyOrder& order_;
    Array<RunReader*> readers_;
};

void fill_from(RunMerger& merger, const KeyOrder& order, BtreeFiller& filler,
               std::optional<uint64> failed_line, const Exchange& exchange) {
    Round& round = exchange.shared->round;
    Arena copies;
    Array<SortKey> batch;
    MemoryContext batch_memory = make_context("parallel_copy index batch");
    MemoryContext outer = MemoryContextSwitchTo(batch_memory);
    while (!merger.done()) {
        for (; !merger.done(); merger.advance()) {
            CHECK_FOR_INTERRUPTS();
            const SortKey& key = merger.key();
            if (failed_line && key.line() >= *failed_line)
                continue;
            // The first with its key may get no entry either, so the others must be found in its batch.
            if (filler.leaves_out_duplicates() && !batch.empty() && order.must_be_unique(key.tuple) &&
                order.same_key(batch.back(), key)) {
                filler.report_duplicate(key);
                continue;
            }
            if (copies.bytes_in_use() > batch_bytes)
                break;
            std::span<const char> record = record_of(key, order);
            char* copy = copies.allocate(record.size());
            std::memcpy(copy, record.data(), record.size());
            batch.push({key.prefix, reinterpret_cast<IndexTuple>(copy + line_number_size(order))});
        }
        filler.insert(batch.span());
        progress::set_work(round.keys_merged += batch.size(), round.keys_sorted);
        batch.clear();
        copies.reset(2 * batch_bytes);
        MemoryContextReset(batch_memory);
    }
    MemoryContextSwitchTo(outer);
}

void merge_index(const Exchange& exchange, std::span<const Run> runs, MessageSink& leader,
                 std::optional<uint64> failed_line) {
    const IndexPlan& plan = exchange.plan.indexes[runs[0].index];
    Relation table = table_open(exchange.plan.leaves[plan.leaf].relation, RowExclusiveLock);
    Relation index = index_open(plan.index, RowExclusiveLock);
    KeyOrder order(index);

    if (!failed_line || order.is_unique()) {
        std::span<SharedFile> files = make_span<SharedFile>(exchange.shared->round.processes);
        std::size_t buffer_size = std::clamp<std::size_t>(MAXALIGN(exchange.memory_share() / 2 / runs.size()),
                                                          min_run_buffer, max_run_buffer);
        RunMerger merger(order);
        for (const Run& run : runs) {
            if (!files[run.process].is_open())
                files[run.process] = SharedFile::open(exchange, FileKind::sorted_runs, run.process);
            merger.add(make<RunReader>(files[run.process], run, order, buffer_size));
        }

        BtreeFiller filler(index, runs[0].index, table, order, leader);
        if (exchange.plan.settles_rows() && order.is_unique())
            filler.leave_out_duplicates();
        fill_from(merger, order, filler, failed_line, exchange);
        filler.close();
        for (SharedFile& file : files)
            file.close();
    }
    index_close(index, RowExclusiveLock);
    table_close(table, RowExclusiveLock);
}

struct Task {
    std::span<const Run> runs;
    uint64 bytes;
};

// Every process arrives at the same list. The largest index comes first, as it bounds the time.
Array<Task> list_tasks(const Exchange& exchange) {
    Array<Run> runs = list_runs(exchange);
    std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.index < b.index; });

    Array<Task> tasks;
    for (const Run& run : runs) {
        if (tasks.empty() || tasks.back().runs[0].index != run.index)
            tasks.push({{&run, 0}, 0});
        Task& task = tasks.back();
        task = {{task.runs.data(), task.runs.size() + 1}, task.bytes + run.size};
    }
    std::sort(tasks.begin(), tasks.end(), [](const Task& a, const Task& b) {
        return std::pair(b.bytes, a.runs[0].index) < std::pair(a.bytes, b.runs[0].index);
    });
    return tasks;
}

} // namespace

void merge_runs(const Exchange& exchange, MessageSink& leader, std::optional<uint64> failed_line) {
    if (!exchange.plan.has_index(IndexStrategy::sorted))
        return;

    MemoryContext memory = make_context("parallel_copy merge");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    Array<Task> tasks = list_tasks(exchange);
    MemoryContext index_memory = make_context("parallel_copy index");
    MemoryContextSwitchTo(index_memory);

    in_stage(Stage::index_merge, [&] {
        for (uint32 next = 0; (next = exchange.shared->round.next_index++) < tasks.size();) {
            merge_index(exchange, tasks[next].runs, leader, failed_line);
            MemoryContextReset(index_memory);
        }
    });
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
}

} // namespace parallel_copy
