// Runs the rounds of a load: feeds chunks to workers, or loads them itself, and takes in the results.
#pragma once

#include "format/chunker.hpp"
#include "run/collector.hpp"
#include "run/load_record.hpp"
#include "run/page_sink.hpp"
#include "run/row_sink.hpp"
#include "run/value_drawer.hpp"

namespace parallel_copy {

struct Staffing {
    int workers = 0;
    bool asked_for_workers = false; // By the statement, not by a setting.
};

class Leader {
public:
    Leader(const LoadPlan& plan, const Executor& executor, Input& input, const CopyFormatOptions& options,
           RejectLog* rejects, CommandId command, Staffing staffing);

    // Stores all rows, queues their AFTER triggers, and returns their number.
    uint64 run();
    List* written_tables() const { return collector_.written_tables(); }
    void close(LoadRecord& record);

private:
    void begin_round();
    bool feed_chunks();
    void dispatch(const Chunk& chunk);
    void load_row_by_row(const Chunk& chunk);
    void collect();
    void finish_chunks();
    void await_workers(Message last);
    void complete_round();
    [[noreturn]] void fail();

    const Executor& executor_;
    Input& input_;
    Staffing staffing_;
    Chunker::Limits limits_;
    Exchange& exchange_;
    Chunker chunker_;
    Collector collector_;
    Crew crew_;
    ValueDrawer sequences_;
    uint64 chunks_released_ = 0;
    int most_workers_ = 0;
    bool keys_were_spilled_ = false;

    // What the leader loads with when it has no workers.
    PageSink* loader_ = nullptr;
    RowSink* row_loader_ = nullptr;
};

} // namespace parallel_copy
