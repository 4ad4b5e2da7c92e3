#include "run/leader.hpp"

#include "format/format.hpp"
#include "format/text/hints.hpp"
#include "model/assignments.hpp"
#include "model/progress.hpp"
#include "model/settings.hpp"
#include "run/page_sink.hpp"
#include "run/row_relay.hpp"
#include "run/survey_sink.hpp"
#include "run/worker.hpp"
#include "server/bypass/parallel_guards.hpp"
#include "server/bypass/thaw.hpp"
#include "server/machine.hpp"
#include "settle/key_turn.hpp"
#include "store/index/merge.hpp"
#include "store/index/rebuild.hpp"

extern "C" {
#include "commands/progress.h"
#include "pgstat.h"
}

namespace parallel_copy {
namespace {

// How long rows wait for more to fill their chunk, in milliseconds.
constexpr long idle_input_patience = 20;
constexpr long progress_interval = 200;

ChunkLimits chunk_limits(const Route& route) {
    // A chunk's drawn values lie in shared memory, and a worker keeps a record for each of its rows.
    constexpr std::size_t max_drawn_values = 8192;
    constexpr std::size_t max_rows = 65536;
    std::size_t draws = route.draws.size();
    std::size_t rows = draws == 0 ? max_rows : std::max<std::size_t>(max_drawn_values / draws, 1);
    return {static_cast<std::size_t>(settings->chunk_size),
            route.goes_row_by_row() ? 1 : static_cast<uint32>(rows)};
}

} // namespace

uint64 Leader::run() {
    while (!has_read_all_) {
        start_workers();
        load_round(); // Read, cut, draw values, and take in the sinks' messages.
        if (has_failed())
            raise_earliest_error();
        finish_round(has_read_all_); // Merge the keys into the indexes, and settle single rows.
    }
    finish_tables();
    cutter_.report();
    finisher_.note_findings(cutter_.findings());
    finisher_.note_write();
    skipped_.report_count();
    return finisher_.finish_load(); // Foreign keys and AFTER triggers.
}

void Leader::survey(Outbox& taker) {
    inbox_.hand_cells_to(taker);
    start_workers();
    progress::set_phase(progress::Phase::finding_chunks);
    load_round();
    if (!crew_.is_active())
        own_sink_->close();
    else if (chunks_.has_failed())
        crew_.stop();
    else
        dismiss_workers();
}

Leader::Leader(const LoadPlan& plan, const Executor& executor, Input& input, const CopyFormatOptions& options,
               RejectLog* rejects, Staffing staffing)
    : plan_(plan), executor_(executor), input_(input), staffing_(staffing),
      shared_(SharedLoad::create(plan, staffing.workers, chunk_limits(plan.route), input.size())),
      chunks_(shared_.chunks),
      cutter_(
          *format_of(plan.input)
               .make_cutter({plan, reading_columns(plan.input, executor.relation()), input, chunks_,
                             chunk_limits(plan.route), rejects != nullptr ? rejects->originals() : nullptr})),
      crew_(shared_.crew), drawer_(plan, chunks_, shared_.draws, crew_),
      finisher_(plan, executor, shared_.heaps, shared_.files, rejects),
      skipped_(plan.input, executor.relation(), options), inbox_(chunks_, cutter_, finisher_, skipped_) {}

void Leader::close(LoadRecord& record) {
    record.keys_were_spilled = keys_were_spilled_;
    record.workers = make_span<ProcessTimes>(crew_.times().size());
    std::copy(crew_.times().begin(), crew_.times().end(), record.workers.begin());
    shared_.detach();
}

void Leader::start_workers() {
    if (plan_.route.workers_decode)
        own_sink_ = make_own_sink(); // It may call unsafe functions as it plans.
    shared_.keys.begin_round();
    chunks_.reopen();
    input_.open_lanes(shared_.lanes);
    int workers =
        staffing_.workers > 0 ? crew_.launch(worker_entry_point, shared_.segment, staffing_.workers) : 0;
    sinks_ = std::max(workers, 1);
    shared_.keys.set_processes(plan_.route.is_temporary ? 1 : sinks_);
    progress::set_phase(progress::Phase::loading);
    // A leader with a core of its own decompresses for free, until workers run out of chunks and help.
    if (static_cast<std::size_t>(workers) >= core_count())
        shared_.lanes.spare_leader();
    if (workers > 0) {
        prepare_for_parcels();
        return;
    }

    if (staffing_.workers > 0 && chunks_.published() == 0)
        report_fallback(executor_.relation(),
                        {"none could be started", "Raise max_parallel_workers and max_worker_processes."},
                        staffing_.asked_for_workers);
    if (own_sink_ == nullptr)
        own_sink_ = make_own_sink();
}

void Leader::prepare_for_parcels() {
    if (plan_.route.workers_decode) {
        // Nothing may be written while a worker still reads the table's catalog rows. There is one round.
        await_workers(Message::ready);
        inbox_.hand_parcels_to(*make<RowRelay>(shared_, crew_, static_cast<RowSink&>(*own_sink_), inbox_));
    } else if (plan_.route.is_temporary && placer_ == nullptr) {
        placer_ = make<RowPlacer>(shared_, executor_, inbox_);
        inbox_.hand_parcels_to(*placer_);
    }
}

Sink* Leader::make_own_sink() {
    if (plan_.route.sink == SinkKind::rows) {
        auto* sink = make<RowSink>(shared_, executor_, input_, inbox_);
        handed_rows_ = sink->handed_rows();
        return sink;
    }
    if (plan_.route.sink == SinkKind::survey)
        return make<SurveySink>(shared_, executor_, inbox_);
    return make<PageSink>(shared_, executor_, inbox_, 0);
}

// A manager's statement pulls its rows, so there the round runs in pieces, within that statement.
void Leader::load_round() {
    is_feeding_ = true;
    if (handed_rows_ == nullptr || !handed_rows_->streams()) {
        continue_round();
        return;
    }
    using Supply = HandedRows::Supply;
    auto produce = [&](Supply& supply) {
        among_workers(crew_.context(), [&] {
            if (continue_round())
                supply = has_failed() ? Supply::failed : Supply::ended;
        });
    };
    in_stage(Stage::heap,
             [&] { apart_from_workers(crew_.context(), [&] { handed_rows_->stream(produce); }); });
}

bool Leader::continue_round() {
    if (is_feeding_) {
        if (!feed_chunks())
            return false;
        is_feeding_ = false;
        input_.close_lanes();
        chunks_.close();
    }
    return await_chunks();
}

bool Leader::feed_chunks() {
    bool hand_over = false;
    for (;;) {
        // Before a pause the ring is filled, which keeps the workers busy during it.
        if (!should_pause())
            collect();
        else if (plan_.route.goes_row_by_row())
            return false;
        if (chunks_.has_failed() || runs_fill_a_round(shared_.keys))
            return true;

        Chunk chunk;
        const bool has_slot = chunks_.published() - chunks_released_ < chunks_.capacity();
        const Cutter::Step step =
            has_slot ? cut(chunk, std::exchange(hand_over, false)) : Cutter::Step::ring_full;
        if ((step == Cutter::Step::ring_full || step == Cutter::Step::input_idle) && should_pause())
            return false;
        switch (step) {
        case Cutter::Step::chunk_ready:
            dispatch(chunk);
            break;
        case Cutter::Step::ring_full:
            await_room();
            break;
        case Cutter::Step::input_idle:
            hand_over = !crew_.wait(input_.descriptor(), cutter_.holds_rows() ? idle_input_patience : -1);
            break;
        case Cutter::Step::input_ended:
            has_read_all_ = true;
            return true;
        }
    }
}

Cutter::Step Leader::cut(Chunk& chunk, bool hand_over) {
    Cutter::Step step{};
    in_stage(Stage::read, [&] { step = cutter_.next(chunk, hand_over); });
    const auto reach = cutter_.reach().value_or(Cutter::Reach{input_.file_number(), input_.bytes_read()});
    if (std::size_t files = input_.listed_files().size())
        progress::set_file(reach.file + 1, files);
    pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED, static_cast<int64>(reach.bytes));
    return step;
}

void Leader::dispatch(const Chunk& chunk) {
    drawer_.prepare(chunk);
    chunks_.publish(chunk);
    if (crew_.is_active())
        return;

    if (drawer_.demand_varies()) {
        own_sink_->post_demand(chunk);
        drawer_.serve_posted();
    }
    own_sink_->load(chunk);
}

void Leader::collect() {
    if (crew_.is_active()) {
        drawer_.serve_posted();
        inbox_.collect_from(crew_);
    }
    while (chunks_released_ < inbox_.chunks_done())
        cutter_.release(chunks_.chunk(chunks_released_++));
}

// Waking for each chunk would cost a seventh of the leader's time. Half of those that wait keep the workers
// busy.
void Leader::await_room() {
    crew_.wait_past(chunks_.unclaimed() / 2, progress_interval);
}

// Waits until every chunk is accounted for, up to the first with a bad row.
bool Leader::await_chunks() {
    for (collect(); inbox_.chunks_done() < chunks_.published(); collect()) {
        if (inbox_.has_failure() && chunks_.is_abandoned(inbox_.chunks_done()))
            break;
        if (should_pause())
            return false;
        crew_.wait();
    }
    return true;
}

void Leader::await_workers(Message last) {
    const SharedKeys& keys = shared_.keys;
    for (int worker = 0; worker < sinks_; worker++) {
        while (!crew_.deliver(worker, inbox_, last)) {
            progress::set_work(keys.keys_merged(), last == Message::finished ? keys.keys_sorted() : 0);
            crew_.wait(PGINVALID_SOCKET, progress_interval);
        }
    }
}

void Leader::drain_sinks() {
    if (!crew_.is_active()) {
        own_sink_->drain();
        return;
    }
    if (placer_ == nullptr || plan_.keeps_row_texts() || !chunks_.has_failed())
        await_workers(Message::drained);
    if (placer_ != nullptr)
        placer_->drain();
}

void Leader::dismiss_workers() {
    crew_.release();
    await_workers(Message::finished);
    crew_.await_exit();
}

void Leader::merge_keys() {
    bool workers_merge = crew_.is_active() && placer_ == nullptr;
    if (crew_.is_active())
        dismiss_workers();
    if (!workers_merge)
        merge_runs(plan_, shared_.keys, inbox_, std::nullopt);
}

void Leader::finish_round(bool is_last) {
    SharedKeys& keys = shared_.keys;
    keys.set_last_round(is_last);
    if (!plan_.route.indexes.empty())
        progress::set_phase(progress::Phase::filling_indexes);
    drain_sinks();

    KeyTurn turn(plan_, keys, finisher_.pass(), RowAddress::none);
    merge_keys();
    turn.end_merge();
    if (plan_.route.has_index(IndexStrategy::sorted))
        remove_runs(keys);
    keys_were_spilled_ |= keys.spills() > static_cast<uint64>(keys.processes());
    if (is_last)
        finisher_.build_indexes();
    finisher_.finish_round(RowAddress::none, sinks_, is_last);
    turn.end_pass();
}

void Leader::finish_tables() {
    if (own_sink_ != nullptr)
        own_sink_->close();
    if (placer_ != nullptr)
        placer_->close();
    in_stage(Stage::finish, [&] {
        if (plan_.policy.freeze && plan_.policy.settles_rows() && plan_.route.sink == SinkKind::pages)
            thaw_dead_rows(executor_.relation());
    });
    in_stage(Stage::index_build, [&] { rebuild_indexes(plan_, executor_, written_tables()); });
}

// The earliest bad row may be a duplicate whose key is not in its index yet.
void Leader::raise_earliest_error() {
    uint64 line = inbox_.has_failure() ? inbox_.failed_line() : cutter_.fault_line().value_or(0);
    chunks_.abandon_after(chunks_.published());
    std::span<const IndexPlan> indexes = plan_.route.indexes;
    bool has_unchecked_keys = std::any_of(indexes.begin(), indexes.end(), [](const IndexPlan& index) {
        return index.unique && index.strategy == IndexStrategy::sorted;
    });
    if (has_unchecked_keys || plan_.keeps_row_texts())
        drain_sinks();
    if (crew_.is_active())
        crew_.stop();

    KeyTurn turn(plan_, shared_.keys, finisher_.pass(), line);
    if (has_unchecked_keys)
        merge_runs(plan_, shared_.keys, inbox_, line);
    turn.end_merge();
    input_.file().check_for_damage();
    if (plan_.route.sink == SinkKind::rows)
        own_sink_->drain();
    finisher_.finish_round(line, sinks_, true);

    if (inbox_.has_failure() && !inbox_.is_fault_of_input()) {
        auto raise = [&] { inbox_.raise_failure(drawer_.error()); };
        // Workers do not know late names.
        plan_.input.file_name_starts.empty() ? input_.naming_file(file_of_line(line), raise) : raise();
    }
    ErrorPosition position(plan_.input, executor_.relation());
    position.move_to(cutter_.fault_line().value_or(line));
    position.show();
    with_hints(plan_.input, executor_.relation(), position, [&] { cutter_.raise_fault(); });
    elog(ERROR, "the input has a fault that raised no error");
    pg_unreachable();
}

} // namespace parallel_copy
