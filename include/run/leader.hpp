// The leader's side of a load.
#pragma once

#include "run/inbox.hpp"
#include "run/load_record.hpp"
#include "run/row_placer.hpp"
#include "run/shared_load.hpp"
#include "run/sink.hpp"
#include "run/value_drawer.hpp"
#include "settle/handed_rows.hpp"

namespace parallel_copy {

struct Staffing {
    int workers = 0;
    bool asked_for_workers = false; // By the statement, not by a setting.
};

class Leader {
public:
    Leader(const LoadPlan& plan, const Executor& executor, Input& input, const CopyFormatOptions& options,
           RejectLog* rejects, Staffing staffing);

    // Stores all rows, queues their AFTER triggers, and returns their number.
    uint64 run();
    // In place of run(), for SinkKind::survey. The taker gets each Message::cell, in the order of the input.
    void survey(Outbox& taker);
    List* written_tables() const { return finisher_.written_tables(); }
    void close(LoadRecord& record);

private:
    void start_workers();
    void prepare_for_parcels();
    Sink* make_own_sink();
    void load_round();
    // These three return false if they have only paused, so that a manager can take rows.
    bool continue_round();
    bool feed_chunks();
    bool await_chunks();
    bool has_failed() const { return inbox_.has_failure() || (has_read_all_ && cutter_.fault_line()); }
    bool should_pause() const { return handed_rows_ != nullptr && handed_rows_->has_rows_to_stream(); }
    Cutter::Step cut(Chunk& chunk, bool hand_over);
    void dispatch(const Chunk& chunk);
    void collect();
    void await_room();
    void await_workers(Message last);
    void drain_sinks();
    void dismiss_workers();
    void merge_keys();
    void finish_round(bool is_last);
    void finish_tables();
    [[noreturn]] void raise_earliest_error();

    const LoadPlan& plan_;
    const Executor& executor_;
    Input& input_;
    Staffing staffing_;
    SharedLoad& shared_;
    ChunkQueue& chunks_;
    Cutter& cutter_;
    Crew crew_;
    ValueDrawer drawer_;
    Finisher finisher_;
    SkippedRows skipped_;
    Inbox inbox_;
    Sink* own_sink_ = nullptr;    // For rounds without workers.
    RowPlacer* placer_ = nullptr; // For those with workers, if the table is temporary.
    HandedRows* handed_rows_ = nullptr;
    bool is_feeding_ = false;
    bool has_read_all_ = false;
    int sinks_ = 0; // Of this round.
    uint64 chunks_released_ = 0;
    bool keys_were_spilled_ = false;
};

} // namespace parallel_copy
