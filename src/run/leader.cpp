#include "run/leader.hpp"

#include "format/text/hints.hpp"
#include "model/obstacle.hpp"
#include "model/progress.hpp"
#include "model/settings.hpp"
#include "server/bypass/internals.hpp"
#include "server/machine.hpp"
#include "settle/key_turn.hpp"
#include "settle/thaw.hpp"
#include "store/index/merge.hpp"
#include "store/index/rebuild.hpp"

extern "C" {
#include "commands/progress.h"
#include "pgstat.h"
#include "replication/origin.h"
}

namespace parallel_copy {
namespace {

// How long rows wait for more to fill their chunk, in milliseconds.
constexpr long idle_input_patience = 20;
constexpr long progress_interval = 200;

Chunker::Limits chunk_limits(const LoadPlan& plan) {
    // A chunk's sequence values lie in shared memory, and a worker keeps a record for each of its rows.
    constexpr std::size_t max_sequence_values = 8192;
    constexpr std::size_t max_rows = 65536;
    std::size_t uses = plan.draws.size();
    std::size_t rows = uses == 0 ? max_rows : std::max<std::size_t>(max_sequence_values / uses, 1);
    return {static_cast<std::size_t>(settings->chunk_size), static_cast<uint32>(rows)};
}

Exchange& create_exchange(const LoadPlan& plan, Chunker::Limits limits, std::size_t workers,
                          const Input& input, CommandId command) {
    // Several large rows should fit, but shared memory is often small in a container.
    constexpr std::size_t least_ring = std::size_t{8} * 1024 * 1024;
    constexpr std::size_t ample_ring = 4 * least_ring;
    ExchangeSizes sizes;
    sizes.workers = workers;
    // As for the number of workers, a limit of 0 says to act as on a machine with enough cores.
    sizes.workers_at_once = settings->min_input_size > 0 ? std::min(workers, core_count()) : workers;
    sizes.slots = 4 * workers + 8;
    sizes.sequence_values_per_slot = limits.chunk_rows * plan.draws.size();

    std::size_t ring = std::clamp(sizes.slots * limits.chunk_bytes, least_ring, ample_ring);
    ring = std::max(ring, std::min<std::size_t>((workers + 2) * limits.chunk_bytes, MaxAllocSize / 2));
    ring = std::min<uint64>(ring, 4 * input.size().value_or(ring));
    sizes.ring_bytes = std::max(ring, Chunker::min_ring_size(limits.chunk_bytes));

    Exchange* exchange = Exchange::create(plan, sizes);
    exchange->shared->command = command;
    exchange->shared->origin = replorigin_session_origin;
    return *exchange;
}

} // namespace

Leader::Leader(const LoadPlan& plan, const Executor& executor, Input& input, const CopyFormatOptions& options,
               RejectLog* rejects, CommandId command, Staffing staffing)
    : executor_(executor), input_(input), staffing_(staffing), limits_(chunk_limits(plan)),
      exchange_(create_exchange(plan, limits_, staffing.workers, input, command)),
      chunker_(input, exchange_, limits_, rejects != nullptr ? rejects->originals() : nullptr),
      collector_(exchange_, executor, options, rejects), sequences_(exchange_, crew_) {}

uint64 Leader::run() {
    for (bool more_input = true; more_input;) {
        begin_round();
        more_input = feed_chunks();
        finish_chunks();
        if (collector_.has_failure() || (!more_input && chunker_.has_fault()))
            fail();
        exchange_.shared->round.is_last = !more_input;
        complete_round();
    }
    if (loader_ != nullptr)
        loader_->close();
    if (row_loader_ != nullptr)
        row_loader_->close();
    if (exchange_.plan.freeze && exchange_.plan.settles_rows())
        in_stage(Stage::finish, [&] { thaw_dead_rows(executor_.relation()); });
    in_stage(Stage::finish, [&] { rebuild_indexes(exchange_.plan, executor_, written_tables()); });
    if (uint64 count = chunker_.replacements())
        ereport(NOTICE, errmsg_plural(UINT64_FORMAT " invalid byte sequence was replaced",
                                      UINT64_FORMAT " invalid byte sequences were replaced", count, count));
    return collector_.finish_load();
}

void Leader::close(LoadRecord& record) {
    record.keys_were_spilled = keys_were_spilled_;
    record.workers = make_span<ProcessTimes>(most_workers_);
    std::copy_n(exchange_.worker_times.begin(), most_workers_, record.workers.begin());
    exchange_.detach();
}

void Leader::begin_round() {
    bool is_first = exchange_.chunks.published() == 0;
    Round& round = *new (&exchange_.shared->round) Round;
    exchange_.chunks.reopen();
    round.processes = staffing_.workers > 0 ? crew_.launch(exchange_, staffing_.workers) : 0;
    most_workers_ = std::max(most_workers_, round.processes);
    progress::set_phase(progress::Phase::loading);
    if (round.processes > 0)
        return;

    round.processes = 1;
    if (staffing_.workers > 0 && is_first)
        report_fallback(executor_.relation(),
                        {"none could be started", "Raise max_parallel_workers and max_worker_processes."},
                        staffing_.asked_for_workers);
    if (exchange_.plan.row_by_row) {
        row_loader_ = make<RowSink>(exchange_, executor_, collector_);
    } else if (loader_ == nullptr) {
        loader_ = make<PageSink>(exchange_, executor_, collector_, 0);
    }
}

// Returns false at the end of the input.
bool Leader::feed_chunks() {
    bool hand_over = false;
    for (;;) {
        collect();
        if (exchange_.chunks.has_failed() || runs_fill_a_round(exchange_))
            return true;
        if (exchange_.chunks.published() - chunks_released_ == exchange_.chunks.capacity()) {
            crew_.wait();
            continue;
        }

        Chunk chunk;
        Chunker::Step step{};
        in_stage(Stage::read, [&] { step = chunker_.next(chunk, std::exchange(hand_over, false)); });
        if (std::size_t files = input_.listed_files().size())
            progress::set_file(input_.file_number() + 1, files);
        pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED, static_cast<int64>(input_.bytes_read()));
        switch (step) {
        case Chunker::Step::chunk_ready:
            dispatch(chunk);
            break;
        case Chunker::Step::ring_full:
            crew_.wait();
            break;
        case Chunker::Step::input_idle:
            hand_over = !crew_.wait(input_.file().source().descriptor(),
                                    chunker_.holds_rows() ? idle_input_patience : -1);
            break;
        case Chunker::Step::input_ended:
            return false;
        }
    }
}

void Leader::dispatch(const Chunk& chunk) {
    sequences_.prepare(chunk);
    exchange_.chunks.publish(chunk);
    if (crew_.is_active())
        return;

    if (exchange_.plan.row_by_row) {
        load_row_by_row(chunk);
        return;
    }
    if (sequences_.demand_varies()) {
        loader_->post_sequence_demand(chunk);
        sequences_.serve_posted();
    }
    loader_->load(chunk);
}

void Leader::load_row_by_row(const Chunk& chunk) {
    auto load = [&] { in_stage(Stage::parse, [&] { row_loader_->load(chunk); }); };
    if (!input_.file().is_compressed()) {
        load();
    } else if (ErrorData* error = catch_data_error(load)) {
        input_.file().check_for_damage();
        ReThrowError(error);
    }
}

void Leader::collect() {
    if (crew_.is_active()) {
        sequences_.serve_posted();
        collector_.collect_chunks();
    }
    while (chunks_released_ < collector_.chunks_done())
        chunker_.release(exchange_.chunks.slot(chunks_released_++).chunk);
}

// Waits until every chunk is accounted for, up to the first with a bad row.
void Leader::finish_chunks() {
    exchange_.chunks.close();
    for (collect(); collector_.chunks_done() < exchange_.chunks.published(); collect()) {
        if (collector_.has_failure() && exchange_.chunks.is_abandoned(collector_.chunks_done()))
            return;
        crew_.wait();
    }
}

void Leader::await_workers(Message last) {
    const Round& round = exchange_.shared->round;
    for (int worker = 0; worker < round.processes; worker++) {
        while (!collector_.collect_until(worker, last)) {
            progress::set_work(round.keys_merged, round.merging ? round.keys_sorted.load() : 0);
            crew_.wait(PGINVALID_SOCKET, progress_interval);
        }
    }
}

void Leader::complete_round() {
    if (!exchange_.plan.indexes.empty())
        progress::set_phase(progress::Phase::filling_indexes);
    if (crew_.is_active())
        await_workers(Message::drained);
    else if (loader_ != nullptr)
        loader_->drain();

    KeyTurn turn(exchange_, collector_.pass(), RowAddress::none);
    if (crew_.is_active()) {
        exchange_.shared->round.merging = true;
        exchange_.shared->round.merge_begun.wake_all();
        await_workers(Message::finished);
        crew_.await_exit(exchange_);
    } else if (loader_ != nullptr) {
        merge_runs(exchange_, collector_, std::nullopt);
    }
    turn.end_merge();
    if (exchange_.plan.has_index(IndexStrategy::sorted))
        remove_runs(exchange_);
    keys_were_spilled_ |=
        exchange_.shared->round.spills > static_cast<uint64>(exchange_.shared->round.processes);
    collector_.finish_round(RowAddress::none);
    turn.end_pass();
}

// Raises the error of the earliest bad row. That may be a duplicate whose key is not in its index yet.
void Leader::fail() {
    uint64 line = collector_.has_failure() ? collector_.failed_line() : chunker_.fault_line();
    exchange_.chunks.abandon_after(exchange_.chunks.published());
    std::span<const IndexPlan> indexes = exchange_.plan.indexes;
    bool has_unchecked_keys = std::any_of(indexes.begin(), indexes.end(), [](const IndexPlan& index) {
        return index.unique && index.strategy == IndexStrategy::sorted;
    });

    bool needs_files = has_unchecked_keys || exchange_.plan.keeps_row_texts();

    if (crew_.is_active()) {
        if (needs_files)
            await_workers(Message::drained);
        crew_.stop();
    } else if (needs_files) {
        loader_->drain();
    }
    KeyTurn turn(exchange_, collector_.pass(), line);
    if (has_unchecked_keys)
        merge_runs(exchange_, collector_, line);
    turn.end_merge();
    input_.file().check_for_damage();
    collector_.finish_round(line);

    if (collector_.has_failure())
        collector_.raise_failure(sequences_.error());
    ErrorPosition position(exchange_.plan, executor_.relation());
    position.move_to(line);
    position.show();
    with_hints(exchange_.plan, executor_.relation(), position, [&] { chunker_.raise_fault(); });
    pg_unreachable();
}

} // namespace parallel_copy
