// Takes in the sinks' messages, in the order of the input, and keeps the first failure.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "exchange/crew.hpp"
#include "format/cutter.hpp"
#include "settle/finisher.hpp"
#include "settle/skipped_rows.hpp"

namespace parallel_copy {

class Inbox final : public Outbox {
public:
    Inbox(ChunkQueue& chunks, Cutter& cutter, Finisher& finisher, SkippedRows& skipped)
        : chunks_(chunks), cutter_(cutter), finisher_(finisher), skipped_(skipped) {}

    void send(Message kind, std::span<const char> head = {}, std::span<const char> tail = {}) override;
    void hand_parcels_to(ParcelTaker& taker) { parcel_taker_ = &taker; }
    void hand_cells_to(Outbox& taker) { cell_taker_ = &taker; }
    // Takes what the workers have sent about the oldest chunks. Never waits.
    void collect_from(Crew& crew);

    uint64 chunks_done() const { return chunks_done_; }
    // Whether a bad row was found. Its chunk may not be done yet.
    bool has_failure() const { return failed_line_ != RowAddress::none; }
    uint64 failed_line() const { return failed_line_; }
    // Whether it is for the cutter to raise.
    bool is_fault_of_input() const { return is_fault_of_input_; }
    [[noreturn]] void raise_failure(ErrorData* sequence_error);

private:
    // Only the text of a rejected row may be apart from the rest of its payload.
    void handle(Message kind, std::span<const char> payload, std::span<const char> row_text = {});
    void note_skipped_row(std::span<const char> payload);
    void note_rejected_row(std::span<const char> payload, std::span<const char> row_text);
    void note_evidence(std::span<const char> payload);
    void note_failure(std::span<const char> payload);
    void stop_at(uint64 line);

    ChunkQueue& chunks_;
    Cutter& cutter_;
    Finisher& finisher_;
    SkippedRows& skipped_;
    ParcelTaker* parcel_taker_ = nullptr;
    Outbox* cell_taker_ = nullptr;
    MemoryContext context_ = CurrentMemoryContext;
    MemoryContext message_memory_ = make_context("parallel_copy message");
    Array<char> own_message_;
    uint64 chunks_done_ = 0;

    uint64 failed_line_ = RowAddress::none;
    bool failed_chunk_is_done_ = false;
    ErrorData* error_ = nullptr; // Null if too many rows were skipped.
    bool is_fault_of_input_ = false;
    bool error_is_leaders_ = false;
    bool error_stands_for_sequence_ = false;
};

} // namespace parallel_copy
