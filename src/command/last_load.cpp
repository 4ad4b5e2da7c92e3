// parallel_copy.last_load()
#include "command/functions.hpp"
#include "run/load_record.hpp"
#include "server/result_rows.hpp"

namespace parallel_copy {
namespace {

void add_row(const ResultRows& rows, const char* process, const char* stage, std::optional<bool> is_wait,
             uint64 time, uint64 whole, const char* note = nullptr) {
    constexpr uint64 microsecond = 1000;
    uint64 microseconds = time / microsecond;
    uint64 permille = time * 1000 / std::max<uint64>(whole, 1);
    rows.add(ResultRows::text(process), ResultRows::text(stage),
             is_wait ? ResultRows::Value(BoolGetDatum(*is_wait)) : std::nullopt,
             Float8GetDatum(static_cast<double>(microseconds) / 1000),
             Float8GetDatum(static_cast<double>(permille) / 10), ResultRows::text(note));
}

void add_process(const ResultRows& rows, const char* process, const ProcessTimes& times) {
    for (std::size_t i = 0; i < stage_count; i++) {
        const StageInfo& stage = info_of(static_cast<Stage>(i));
        if (times.stages[i] > 0)
            add_row(rows, process, stage.name, stage.wait_event != nullptr, times.stages[i], times.total());
    }
}

void add_load(const ResultRows& rows, const LoadRecord& load) {
    uint64 elapsed = load.leader.total();
    const char* outcome = load.completed ? psprintf("COPY " UINT64_FORMAT " into \"%s\", workers: %zu",
                                                    load.rows, NameStr(load.table), load.workers.size())
                                         : psprintf("COPY into \"%s\"", NameStr(load.table));
    add_row(rows, "load", outcome, std::nullopt, elapsed, elapsed, describe_limit(load));
    add_process(rows, "leader", load.leader);
    for (std::size_t i = 0; i < load.workers.size(); i++)
        add_process(rows, psprintf("worker %zu", i + 1), load.workers[i]);
}

} // namespace

void last_load_function(FunctionCallInfo call) {
    ResultRows rows(call);
    if (const LoadRecord* load = LoadRecord::last())
        add_load(rows, *load);
}

} // namespace parallel_copy
