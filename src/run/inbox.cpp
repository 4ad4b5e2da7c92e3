#include "run/inbox.hpp"

namespace parallel_copy {

void Inbox::send(Message kind, std::span<const char> head, std::span<const char> tail) {
    // The taker sends messages of its own.
    if (kind == Message::parcel) {
        parcel_taker_->take(values_in<ParcelLabel>(head)[0]);
        return;
    }
    if (tail.empty() || kind == Message::rejected_row) {
        handle(kind, head, tail);
        return;
    }
    own_message_.append(head);
    own_message_.append(tail);
    handle(kind, own_message_.span());
    recycle(own_message_);
}

void Inbox::collect_from(Crew& crew) {
    while (chunks_done_ < chunks_.published() && !failed_chunk_is_done_) {
        int owner = chunks_.owner(chunks_done_);
        if (owner == ChunkQueue::no_owner || !crew.deliver(owner, *this, Message::chunk_done))
            return;
    }
}

void Inbox::handle(Message kind, std::span<const char> payload, std::span<const char> row_text) {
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
        finisher_.add_stored_rows(values_in<StoredRows>(payload));
        break;
    case Message::rejected_row:
        note_rejected_row(payload, row_text);
        break;
    case Message::leader_row:
        finisher_.pass().add_leader_row(payload);
        break;
    case Message::foreign_key:
        finisher_.add_foreign_key(payload);
        break;
    case Message::value_ranges:
        finisher_.add_value_ranges(values_in<ValueRange>(payload));
        break;
    case Message::evidence:
        note_evidence(payload);
        break;
    case Message::cell:
        cell_taker_->send(kind, payload);
        break;
    case Message::failure:
        note_failure(payload);
        break;
    case Message::rows_done:
        finisher_.tally_chunk(chunks_.chunk(chunks_done_).line_before, values_in<ChunkDone>(payload)[0]);
        finisher_.add_counts(values_in<ChunkDone>(payload)[0]);
        break;
    case Message::chunk_done:
        finisher_.tally_chunk(chunks_.chunk(chunks_done_).line_before, values_in<ChunkDone>(payload)[0]);
        chunks_done_++;
        failed_chunk_is_done_ = has_failure();
        finisher_.add_counts(values_in<ChunkDone>(payload)[0]);
        break;
    case Message::suspect:
        finisher_.pass().add_suspect(values_in<Suspect>(payload)[0]);
        break;
    case Message::ready:
    case Message::parcel:
    case Message::drained:
    case Message::finished:
        break;
    }
    MemoryContextSwitchTo(outer);
    MemoryContextReset(message_memory_);
}

void Inbox::stop_at(uint64 line) {
    failed_line_ = line;
    chunks_.abandon_after(chunks_done_);
}

void Inbox::note_skipped_row(std::span<const char> payload) {
    const SkippedRow& row = values_in<SkippedRow>(payload)[0];
    if (!has_failure() && !skipped_.add(row, {payload.data() + sizeof(row), payload.size() - sizeof(row)}))
        stop_at(row.line);
}

void Inbox::note_rejected_row(std::span<const char> payload, std::span<const char> row_text) {
    Reject reject = unpack_reject(payload);
    if (!row_text.empty())
        reject.row.text = {row_text.data(), row_text.size()};
    if (!has_failure() && !finisher_.add_reject(reject))
        stop_at(reject.line + 1);
}

void Inbox::note_evidence(std::span<const char> payload) {
    if (std::optional<uint64> line = has_failure() ? std::nullopt : cutter_.weigh(payload)) {
        stop_at(*line);
        is_fault_of_input_ = true;
    }
}

void Inbox::note_failure(std::span<const char> payload) {
    const Failure& failure = values_in<Failure>(payload)[0];
    if (failure.line > failed_line_ || (failure.line == failed_line_ && is_fault_of_input_))
        return;
    is_fault_of_input_ = false;
    failed_line_ = failure.line;
    error_is_leaders_ = failure.is_leaders;
    error_stands_for_sequence_ = failure.out_of_sequence_values;
    MemoryContextSwitchTo(context_);
    error_ = unpack_report(payload.subspan(sizeof(failure)));
}

void Inbox::raise_failure(ErrorData* sequence_error) {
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

} // namespace parallel_copy
