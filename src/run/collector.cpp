#include "run/collector.hpp"

#include "model/progress.hpp"
#include "rows/row_texts.hpp"

extern "C" {
#include "access/xact.h"
#include "commands/progress.h"
#include "pgstat.h"
}

namespace parallel_copy {

Collector::Collector(Exchange& exchange, const Executor& executor, const CopyFormatOptions& options,
                     RejectLog* rejects)
    : exchange_(exchange), executor_(executor), message_memory_(make_context("parallel_copy message")),
      position_(exchange.plan, executor.relation()), reader_(exchange.plan, executor),
      triggers_(exchange.plan, executor, reader_), keys_(exchange), rejects_(rejects),
      trials_(exchange.plan.settles_rows() && !exchange.plan.row_by_row
                  ? make<TrialRows>(exchange.plan, executor, reader_, triggers_, keys_, rejects)
                  : nullptr),
      pass_(exchange, executor, reader_, triggers_, trials_, position_), written_(exchange),
      skipped_(exchange.plan, executor.relation(), options) {}

void Collector::send(Message kind, std::span<const char> head, std::span<const char> tail) {
    if (kind == Message::rejected_row) {
        handle(kind, head, tail);
        return;
    }
    own_message_.append(head);
    own_message_.append(tail);
    handle(kind, own_message_.span());
    recycle(own_message_);
}

void Collector::collect_chunks() {
    while (chunks_done_ < exchange_.chunks.published() && !failed_chunk_is_done_) {
        int owner = exchange_.chunks.slot(chunks_done_).owner;
        if (owner == ChunkSlot::no_owner || !collect_until(owner, Message::chunk_done))
            return;
    }
}

bool Collector::collect_until(int worker, Message last) {
    while (receiver_.receive(exchange_.channels[worker])) {
        CHECK_FOR_INTERRUPTS();
        handle(receiver_.kind(), receiver_.payload());
        receiver_.forget();
        if (receiver_.kind() == last)
            return true;
    }
    return false;
}

void Collector::handle(Message kind, std::span<const char> payload, std::span<const char> row_text) {
    if (failed_chunk_is_done_ && kind != Message::suspect)
        return;

    MemoryContext outer = MemoryContextSwitchTo(message_memory_);
    switch (kind) {
    case Message::notice:
        if (!has_failure())
            ThrowErrorData(unpack_report(payload));
        break;
    case Message::skipped_row:
        note_skipped_row(payload);
        break;
    case Message::stored_rows:
        note_stored_rows(values_in<StoredRows>(payload));
        break;
    case Message::rejected_row: {
        Reject reject = unpack_reject(payload);
        if (!row_text.empty())
            reject.row.text = {row_text.data(), row_text.size()};
        note_rejected_row(reject);
        break;
    }
    case Message::leader_row:
        pass_.add_leader_row(payload);
        break;
    case Message::foreign_key:
        keys_.add_key(payload);
        break;
    case Message::failure:
        note_failure(payload);
        break;
    case Message::chunk_done:
        note_chunk_done(values_in<ChunkDone>(payload)[0]);
        break;
    case Message::suspect:
        pass_.add_suspect(values_in<Suspect>(payload)[0]);
        break;
    case Message::drained:
    case Message::finished:
        break;
    }
    MemoryContextSwitchTo(outer);
    MemoryContextReset(message_memory_);
}

void Collector::note_stored_rows(std::span<const StoredRows> runs) {
    for (const StoredRows& rows : runs) {
        const LeafPlan& leaf = exchange_.plan.leaves[rows.leaf];
        if (leaf.has_leader_indexes || (trials_ != nullptr && !exchange_.plan.foreign_keys_of(leaf).empty()))
            pass_.add_rows(rows);
        if (leaf.has_after_triggers)
            triggers_.add_rows(rows);
    }
}

void Collector::note_skipped_row(std::span<const char> payload) {
    const SkippedRow& row = values_in<SkippedRow>(payload)[0];
    if (!has_failure() && !skipped_.add(row, {payload.data() + sizeof(row), payload.size() - sizeof(row)})) {
        failed_line_ = row.line;
        exchange_.chunks.abandon_after(chunks_done_);
    }
}

// The round's pass raises the error for the limit, as it may find earlier rows to reject.
void Collector::note_rejected_row(const Reject& reject) {
    if (trials_ == nullptr) {
        rejects_->add(reject);
    } else if (!has_failure() && !trials_->add_reject(reject)) {
        failed_line_ = reject.line + 1;
        exchange_.chunks.abandon_after(chunks_done_);
    }
}

void Collector::note_failure(std::span<const char> payload) {
    const Failure& failure = values_in<Failure>(payload)[0];
    if (failure.line > failed_line_)
        return;
    failed_line_ = failure.line;
    error_is_leaders_ = !IsInParallelMode();
    error_stands_for_sequence_ = failure.out_of_sequence_values;
    MemoryContextSwitchTo(context_);
    error_ = unpack_report(payload.subspan(sizeof(failure)));
}

void Collector::note_chunk_done(const ChunkDone& counts) {
    // Often enough that a cancelled load leaves its dead rows known to autovacuum.
    constexpr uint64 chunks_between_statistics = 64;
    chunks_done_++;
    failed_chunk_is_done_ = has_failure();
    read_ += counts.read;
    stored_ += counts.stored;
    excluded_ += counts.excluded;
    report_progress();
    if (chunks_done_ % chunks_between_statistics == 0)
        written_.count_rows();
}

void Collector::report_progress() const {
    if (rejects_ != nullptr)
        progress::set_rejects(rejects_->count() + (trials_ != nullptr ? trials_->waiting_rejects() : 0));
    pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED, static_cast<int64>(stored_));
    pgstat_progress_update_param(PROGRESS_COPY_TUPLES_EXCLUDED, static_cast<int64>(excluded_));
#if PG_VERSION_NUM >= 170000
    pgstat_progress_update_param(PROGRESS_COPY_TUPLES_SKIPPED, static_cast<int64>(skipped_.count()));
#endif
}

void Collector::raise_failure(ErrorData* sequence_error) {
    if (error_ == nullptr)
        skipped_.raise_beyond_limit();
    if (error_stands_for_sequence_ && sequence_error != nullptr) {
        sequence_error->context = error_->context;
        error_ = sequence_error;
    }
    // An error that the leader caught has the context of the statement's callers already.
    if (error_is_leaders_)
        error_context_stack = nullptr;
    ThrowErrorData(error_);
    pg_unreachable();
}

void Collector::finish_round(uint64 end_line) {
    written_.count_rows();
    RowTextReader texts(exchange_, exchange_.plan.keeps_row_texts() ? exchange_.shared->round.processes : 0);
    position_.row_finder = &texts;
    if (trials_ != nullptr) {
        look_up_parents();
        texts.open();
        trials_->begin(&texts);
    }
    in_stage(Stage::finish, [&] {
        position_.move_to(0);
        position_.show();
        stored_ += pass_.run(end_line);
        position_.hide();
    });
    position_.row_finder = nullptr;
    texts.close();
    report_progress();
}

void Collector::look_up_parents() {
    if (exchange_.plan.key_set_count == 0)
        return;
    progress::set_phase(progress::Phase::foreign_keys);
    in_stage(Stage::foreign_keys, [&] { keys_.look_up_parents(); });
}

uint64 Collector::finish_load() {
    written_.note_serializable_write();
    skipped_.report_count();

    look_up_parents();
    progress::set_phase(progress::Phase::triggers);
    in_stage(Stage::triggers, [&] {
        position_.show();
        triggers_.queue_events(keys_, position_);
        position_.hide();
    });
    if (trials_ != nullptr)
        trials_->close();
    if (rejects_ != nullptr)
        rejects_->close(read_, stored_);
    return stored_;
}

} // namespace parallel_copy
